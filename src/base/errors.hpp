#pragma once

#include "base/limits.hpp"
#include "base/text/text.hpp"

namespace minictk {

/// Returns the error for bytes that are invalid in themselves, such as a damaged or unsafe archive.
inline Error bad_content(const std::string& message) {
    return {ErrorKind::check, message, {}, ErrorCause::bad_content};
}

inline Error newer_format(const std::string& origin, std::uint64_t found, std::uint64_t newest) {
    return {ErrorKind::failure,
            fmt::format("{} has format version {}, but this minictk reads only up to version {}", origin,
                        found, newest),
            "upgrade minictk", ErrorCause::newer_format};
}

inline Error out_of_memory(const std::string& doing = {}) {
    return {ErrorKind::failure, doing.empty() ? "out of memory" : "out of memory while " + doing,
            "raise the limit (ulimit -v)" | hint::set("try {}", "--jobs", "1") |
                hint::set("try {}", "--no-cache"),
            ErrorCause::no_memory};
}

inline Error not_cached(const std::string& message) {
    return {ErrorKind::fetch, message, hint::change("run once without {}", "--offline"), ErrorCause::offline};
}

/// Throws if a name, version or pattern is longer than `limit`, so that no work is spent on it.
inline void require_short(std::string_view text, std::size_t limit = limits::name_bytes) {
    if (text.size() <= limit) return;
    throw bad_usage(
        fmt::format("'{}...' is longer than the length limit of {} bytes", text.substr(0, 40), limit),
        "check that this is what you meant");
}

inline void require_few(std::size_t count, std::size_t limit) {
    if (count <= limit) return;
    throw bad_usage(fmt::format("a list has more than the limit of {} items", limit),
                    "check that this is what you meant");
}

/// Returns true if the error concerns one file or its disk, so that the same work may succeed elsewhere.
/// Returns false for a lack of memory or descriptors, which affects the whole process.
inline bool is_about_a_file(const Error& error) {
    using enum ErrorCause;
    const auto cause = error.cause();
    return cause == bad_content || cause == newer_format || cause == missing || cause == no_permission ||
           cause == no_space || cause == file_system;
}

}  // namespace minictk
