#pragma once

#include <map>
#include <optional>

#include "model/receipt.hpp"
#include "sys/process.hpp"

namespace minictk::probe {

/// Each library that the loader cannot find, or finds only in another CUDA, with one of the toolkit's that
/// needs it. The driver's are not counted, nor what only optional plugins need. Nothing if there is no `ldd`
/// to ask.
std::optional<std::map<std::string, std::string>> missing_libraries(const sys::Path& root,
                                                                    const Receipt& receipt,
                                                                    const Variables& environment);

}  // namespace minictk::probe
