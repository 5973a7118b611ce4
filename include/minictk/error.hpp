#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "minictk/hint.hpp"

namespace minictk {

/// Each value is the exit code that the `minictk` program gives for it.
enum class ErrorKind {
    failure = 1,     ///< anything not listed below, such as a full disk
    usage = 2,       ///< the request itself is wrong
    check = 3,       ///< a pin, a hash, an unsafe archive or a changed tree
    fetch = 4,       ///< something could not be fetched
    cancelled = 130  ///< `Observer::cancel` was set
};

/// Why something failed, for code that reacts to an error. Later releases may add causes, and may name one
/// where this release says `other`.
enum class ErrorCause {
    other,
    cancelled,
    bad_content,     ///< bytes that were read are damaged, malformed or unsafe
    newer_format,    ///< a later minictk wrote the file
    missing,         ///< a file or folder is not there
    no_permission,   ///< a read-only file system too
    no_space,        ///< a disk or a quota is full
    no_memory,       ///< for threads too
    no_descriptors,  ///< too many files are open
    file_system,     ///< any other failure to read or write a file
    not_at_source,   ///< every source says that it has no such file
    offline,         ///< the cache lacks a file, and no source may be asked
    forbidden,       ///< no source has the file, and some answered HTTP 403, as S3 does for one that it lacks
};

/// The library's one exception. `what()` says what failed and `remedies()` what to do next.
/// Both can quote a server or an archive, so escape them before they reach a terminal.
class Error : public std::runtime_error {
public:
    Error(ErrorKind kind, const std::string& message, Hint hint = {}, ErrorCause cause = ErrorCause::other)
        : std::runtime_error(message), kind_(kind), cause_(cause), remedies_(std::move(hint)) {}

    [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }
    [[nodiscard]] ErrorCause cause() const noexcept { return cause_; }
    /// `remedies().text()` words them as the flags of `minictk install`.
    [[nodiscard]] const Hint& remedies() const noexcept { return remedies_; }

private:
    ErrorKind kind_;
    ErrorCause cause_;
    Hint remedies_;
};

}  // namespace minictk
