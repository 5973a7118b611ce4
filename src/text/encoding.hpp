#pragma once

#include <string>
#include <string_view>

namespace minictk {

/// The text of a file as editors save it: UTF-8 with or without a byte order mark, or UTF-16 with one, as
/// PowerShell writes. Throws for NUL bytes and for a merge conflict's markers; `origin` names the file.
std::string decode_text(std::string_view bytes, std::string_view origin);

bool looks_like_html(std::string_view bytes);

}  // namespace minictk
