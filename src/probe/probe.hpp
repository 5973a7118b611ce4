#pragma once

#include <map>
#include <optional>
#include <string>

#include "minictk/toolkit.hpp"
#include "model/receipt.hpp"
#include "model/version.hpp"
#include "sys/process.hpp"

// Finding out about this machine.
namespace minictk::probe {

/// What nvidia-smi says about this machine. With neither member set, there is no driver or no GPU.
struct Driver {
    std::optional<Version> cuda;  ///< the newest CUDA that it fully supports
    std::string failure;          ///< why a driver that is installed does not work
};

Driver find_driver(const Variables& environment);

/// The first line of a program's output that has `phrase`, in any case, from there on.
std::string line_with(const std::string& output, std::string_view phrase);

/// Each library that the loader cannot find, or finds only in another CUDA, with one of the toolkit's that
/// needs it. The driver's are not counted, nor what only optional plugins need. Nothing if there is no `ldd`
/// to ask.
std::optional<std::map<std::string, std::string>> missing_libraries(const sys::Path& root,
                                                                    const Receipt& receipt,
                                                                    const Variables& environment);

}  // namespace minictk::probe
