#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "fetch/net/url.hpp"

namespace minictk::net {

struct Range {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
};

/// One attempt at one file, or at a range of it.
struct Transfer {
    Url url;
    /// The file's size where `is_exact`, or else the most that it may have. No byte past it is taken.
    std::uint64_t size = 0;
    bool is_exact = false;
    std::optional<Range> range;  ///< only with `is_exact`
    /// Gets the requested bytes in order, and never an error page. What it throws reaches the caller.
    std::function<void(std::string_view)> take;
};

/// How an attempt ended. Failures are expected here, so they are values.
struct Reply {
    /// From best to worst.
    enum class Result {
        complete,
        dropped,        ///< worth another attempt
        unreachable,    ///< as `dropped`, but the server never answered
        range_refused,  ///< the server cannot start in the middle
        wrong_size,
        wrong_hash,  ///< set by the caller, which does the hashing
        not_found,
        forbidden,  ///< HTTP 403, which can stand for `range_refused`, `not_found` or `refused`
        refused,    ///< another attempt would end the same way
    };

    Result result = Result::complete;
    std::string problem;
    Hint hint;
    std::string final_url;  ///< for display; empty unless there was a redirect
    std::chrono::seconds retry_after{0};
};

/// The reply for a file that has `actual` bytes, or more than the transfer allows if that is not known.
Reply wrong_size(const Transfer& transfer, std::optional<std::uint64_t> actual);

/// Reads a local file as a server would send it.
Reply read_local(const Transfer& transfer);

}  // namespace minictk::net
