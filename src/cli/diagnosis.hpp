#pragma once

#include <string>
#include <vector>

#include "minictk/event.hpp"
#include "sys/process.hpp"

namespace minictk::cli {

struct Finding {
    enum class State { ok, skipped, problem };

    std::string check;  ///< files, components, compile or driver
    State state = State::ok;
    std::string text;
    std::string hint;
};

/// Examines the toolkit at `root`. It runs nvcc, and nvidia-smi if there is one, but needs no GPU.
std::vector<Finding> diagnose(const sys::Path& root, const sys::Environment& environment,
                              const Observer& observer);

}  // namespace minictk::cli
