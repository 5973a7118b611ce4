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
    /// With `is_exact`, the file's size; otherwise its largest allowed size. No byte past this
    /// size is accepted.
    std::uint64_t size = 0;
    bool is_exact = false;
    std::optional<Range> range;  ///< only with `is_exact`
    /// Receives the requested bytes in order, and never an error page. Its exceptions reach the caller.
    std::function<void(std::string_view)> take;
};

/// How an attempt ended. Failures are expected here, so they are values.
struct Reply {
    /// From best to worst.
    enum class Result {
        complete,
        dropped,        ///< worth another attempt
        unreachable,    ///< as `dropped`, but the server never answered
        range_refused,  ///< the server did not honour the requested range
        wrong_size,
        wrong_hash,  ///< set by the caller, which does the hashing
        not_found,
        forbidden,  ///< HTTP 403, which may really mean `range_refused`, `not_found` or `refused`
        refused,    ///< another attempt would end the same way
    };

    Result result = Result::complete;
    std::string problem;
    Hint hint;
    std::string final_url;  ///< for display; empty unless there was a redirect
    std::chrono::seconds retry_after{0};
};

/// Returns the reply for a file of the wrong size. `actual` is its size, or nothing if all that is known is
/// that the file is too large.
Reply wrong_size(const Transfer& transfer, std::optional<std::uint64_t> actual);

/// Reads a local file as a server would send it.
Reply read_local(const Transfer& transfer);

}  // namespace minictk::net
