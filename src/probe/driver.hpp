#pragma once

#include <optional>
#include <string>

#include "minictk/toolkit.hpp"
#include "model/version.hpp"

namespace minictk::probe {

/// What nvidia-smi says about this machine. With neither member set, there is no driver or no GPU.
struct Driver {
    std::optional<Version> cuda;  ///< the newest CUDA that it fully supports
    std::string failure;          ///< why a driver that is installed does not work
};

Driver find_driver(const Variables& environment);

/// The first line of a program's output that has `phrase`, in any case, from there on.
std::string line_with(const std::string& output, std::string_view phrase);

}  // namespace minictk::probe
