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
    check = 3,       ///< a pin or hash does not match, an archive is unsafe, or files have changed
    fetch = 4,       ///< something could not be fetched
    cancelled = 130  ///< `Observer::cancel` was set
};

/// Why something failed, for code that reacts to an error. Later releases may add causes, and may give a
/// specific cause where this release gives `other`.
enum class ErrorCause {
    other,
    cancelled,
    bad_content,     ///< bytes that were read are damaged, malformed or unsafe
    newer_format,    ///< a later minictk wrote the file
    missing,         ///< a file or folder is not there
    no_permission,   ///< access is denied, or the file system is read-only
    no_space,        ///< a disk or a quota is full
    no_memory,       ///< memory ran out, or a thread could not be started
    no_descriptors,  ///< too many files are open
    file_system,     ///< any other failure to read or write a file
    not_at_source,   ///< every source says that it has no such file
    offline,         ///< the cache lacks a file, and no source may be asked
    forbidden,       ///< no source gave the file, and some answered HTTP 403, as S3 does for missing files
};

/// The library's only exception type. `what()` says what failed, and `remedies()` says what to do next. Both
/// can quote text from a server or an archive, so escape them before they reach a terminal.
class Error : public std::runtime_error {
public:
    Error(ErrorKind kind, const std::string& message, Hint hint = {}, ErrorCause cause = ErrorCause::other)
        : std::runtime_error(message), kind_(kind), cause_(cause), remedies_(std::move(hint)) {}

    [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }
    [[nodiscard]] ErrorCause cause() const noexcept { return cause_; }
    /// `remedies().text()` returns the remedies as text, in terms of the flags of `minictk install`.
    [[nodiscard]] const Hint& remedies() const noexcept { return remedies_; }

private:
    ErrorKind kind_;
    ErrorCause cause_;
    Hint remedies_;
};

}  // namespace minictk
