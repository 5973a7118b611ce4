#pragma once

// Every other file gets fmt from here.
#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "minictk/error.hpp"

namespace minictk {

/// These make the two commonest kinds of error.
inline Error bad_usage(const std::string& message, Hint hint = {}) {
    return {ErrorKind::usage, message, std::move(hint)};
}
inline Error failed(const std::string& message, Hint hint = {}, ErrorCause cause = ErrorCause::other) {
    return {ErrorKind::failure, message, std::move(hint), cause};
}

/// These two convert only ASCII letters, so that the result does not depend on the locale.
std::string lowercase(std::string_view text);
std::string uppercase(std::string_view text);
std::string_view trim(std::string_view text);
/// Splits `text` at each character that is in `separators`, and drops the empty pieces.
std::vector<std::string> split(std::string_view text, std::string_view separators);
std::string join(const std::vector<std::string>& items, std::string_view separator);
/// Joins the first `shown` items, and says how many more there are.
std::string join_some(const std::vector<std::string>& items, std::size_t shown = 5);
bool is_among(std::string_view item, const std::vector<std::string>& items);
/// Returns the text in single quotes, as one word for sh.
std::string quoted_for_sh(const std::string& text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
/// Decimal digits only: no sign, space or overflow.
std::optional<std::uint64_t> parse_number(std::string_view text);
/// "1.5 MB", in powers of 1000.
std::string human_size(std::uint64_t bytes);
/// "1 file", "2 files".
std::string counted(std::size_t count, std::string_view noun);

/// The length of the well-formed UTF-8 character that `text` starts with, or 0.
std::size_t utf8_length(std::string_view text);
/// Well-formed UTF-8 with no control characters.
bool is_plain_text(std::string_view text);
/// Returns true if `text` starts with a letter or digit and holds only letters, digits and `_ . + -`, up to
/// 100 characters. Such text is safe in a path or a URL.
bool is_identifier(std::string_view text);

/// Returns the candidate that `word` is probably a misspelling of. They may differ by one edit, or by two
/// edits if `word` is long.
std::optional<std::string> closest(std::string_view word, const std::vector<std::string>& candidates);
/// Returns true if `text` could be a URL with a password or a token, even a URL without its scheme. Such text
/// is never quoted in a message; `net::Url::display` gives a safe form.
bool may_be_an_address(std::string_view text);

/// Decodes a text file to UTF-8. The file may be UTF-8 with or without a byte order mark, or UTF-16 with a
/// mark, as PowerShell writes it. Throws for NUL bytes and for merge conflict markers. `origin` names the
/// file in errors.
std::string decode_text(std::string_view bytes, std::string_view origin);
/// The reverse of `decode_text`: encodes `text` in the same way as `like`, the bytes of an existing file.
std::string encode_text(const std::string& text, std::string_view like);

bool looks_like_html(std::string_view bytes);

/// Whether `pattern` matches the path or a folder above it. `*` matches any run of characters, `/` included,
/// `?` any one, and `[a-z]` or `[!a-z]` one of a set.
bool glob_matches(std::string_view pattern, std::string_view path);
bool any_glob_matches(const std::vector<std::string>& patterns, std::string_view path);

/// Normalises a pattern, so that `lib/x`, `/lib/x` and `./lib/x` all become `lib/x`.
std::string tidy_glob(std::string_view pattern);

}  // namespace minictk
