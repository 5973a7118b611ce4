#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/receipt.hpp"
#include "sys/process.hpp"

namespace minictk::cli {

/// The variables that make programs find a toolkit.
struct ToolkitEnvironment {
    std::vector<std::pair<std::string, std::string>> set;
    /// Search paths, each with the folders to put in front. The stubs are never among them: on
    /// `LD_LIBRARY_PATH` they would hide the real driver.
    std::vector<std::pair<std::string, std::vector<std::string>>> prepend;

    ToolkitEnvironment(const sys::Path& root, const Receipt& receipt);

    /// `environment` with these changes. No search path gets an empty element, which would mean the working
    /// folder.
    [[nodiscard]] sys::Environment applied_to(sys::Environment environment) const;
    /// Code for `sh`, `fish` or `powershell`.
    [[nodiscard]] std::string script(std::string_view shell) const;
};

}  // namespace minictk::cli
