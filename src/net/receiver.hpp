#pragma once

#include <curl/curl.h>

#include <exception>

#include "net/transfer.hpp"

namespace minictk::net {

template <class Value>
Value info(CURL* easy, CURLINFO which) {
    Value value{};
    curl_easy_getinfo(easy, which, &value);
    return value;
}

/// Receives one response. It checks the status and headers before it passes on any byte of the body.
class Receiver {
public:
    Receiver(CURL* easy, const Transfer& transfer)
        : easy_(easy),
          transfer_(transfer),
          wanted_(transfer.range.value_or(Range{.begin = 0, .end = transfer.size})) {}

    /// libcurl's write callback.
    static std::size_t on_bytes(char* bytes, std::size_t one, std::size_t count, void* self) noexcept;
    /// The bytes that have arrived, headers included.
    [[nodiscard]] std::uint64_t activity() const;
    /// Once libcurl has ended the transfer with `code`. Throws what the transfer's `take` threw.
    Reply conclude(CURLcode code, const std::string& problem);

private:
    bool take(std::string_view bytes);
    [[nodiscard]] std::optional<Reply> judge_head() const;

    CURL* easy_;
    const Transfer& transfer_;
    Range wanted_;
    std::uint64_t received_ = 0;
    std::uint64_t ignored_ = 0;
    bool started_ = false;
    std::optional<Reply> verdict_;
    std::exception_ptr thrown_;
};

}  // namespace minictk::net
