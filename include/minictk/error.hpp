#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace minictk {

/// Each value is the exit code that the `minictk` program gives for it.
enum class ErrorKind {
    failure = 1,     ///< anything not listed below, such as a full disk
    usage = 2,       ///< the request itself is wrong
    check = 3,       ///< a pin, a hash, an unsafe archive or a changed tree
    fetch = 4,       ///< something could not be fetched
    cancelled = 130  ///< `Observer::cancel` was set
};

/// The library's one exception. `what()` says what failed and `hint()` what to do next.
/// Both can quote a server or an archive, so escape them before they reach a terminal.
class Error : public std::runtime_error {
public:
    Error(ErrorKind kind, const std::string& message, std::string hint = {})
        : std::runtime_error(message), kind_(kind), hint_(std::move(hint)) {}

    [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }
    [[nodiscard]] const std::string& hint() const noexcept { return hint_; }

private:
    ErrorKind kind_;
    std::string hint_;
};

}  // namespace minictk
