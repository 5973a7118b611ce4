#pragma once

#include <cstdint>
#include <string>

#include "minictk/error.hpp"

namespace minictk {

/// The error for bytes that fail their own check, such as a damaged or unsafe archive.
inline Error bad_content(const std::string& message) {
    return {ErrorKind::check, message, {}, ErrorCause::bad_content};
}

inline Error newer_format(const std::string& origin, std::uint64_t found, std::uint64_t newest) {
    return {ErrorKind::failure,
            origin + " has format version " + std::to_string(found) + ", newer than the " +
                std::to_string(newest) + " that this minictk reads",
            "upgrade minictk", ErrorCause::newer_format};
}

inline Error out_of_memory(const std::string& doing = {}) {
    return {ErrorKind::failure, doing.empty() ? "out of memory" : "out of memory while " + doing,
            "raise the limit (ulimit -v), or try --jobs 1 or --no-cache", ErrorCause::no_memory};
}

/// Whether the error is about one file or its disk, so that the same work may succeed in another place.
/// Running out of memory or descriptors is not: that is about the whole process.
inline bool is_about_a_file(const Error& error) {
    using enum ErrorCause;
    const auto cause = error.cause();
    return cause == bad_content || cause == newer_format || cause == missing || cause == no_permission ||
           cause == no_space || cause == file_system;
}

}  // namespace minictk
