#pragma once

#include <string_view>

#include "minictk/toolkit.hpp"

namespace minictk::cli {

/// `text` as one word of `sh`, `fish` or `powershell`.
std::string quote(std::string text, std::string_view shell);

/// Code that makes the changes in `sh`, `fish` or `powershell`.
std::string shell_script(const Environment& environment, std::string_view shell);

/// Code that takes back the changes of the last such script, if there was one.
std::string unset_script(std::string_view shell);

}  // namespace minictk::cli
