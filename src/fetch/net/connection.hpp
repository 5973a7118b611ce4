#pragma once

#include <curl/curl.h>
#include <exception>
#include <memory>
#include <string>
#include <utility>

#include "base/reporter.hpp"
#include "fetch/net/transfer.hpp"
#include "minictk/options.hpp"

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
          expected_(transfer.range.value_or(Range{.begin = 0, .end = transfer.size})) {}

    /// libcurl's write callback.
    static std::size_t on_bytes(char* bytes, std::size_t item_size, std::size_t count, void* self) noexcept;
    /// The bytes that have arrived, headers included.
    [[nodiscard]] std::uint64_t activity() const;
    /// Returns the reply, once libcurl has ended with `code`. Rethrows any exception from the
    /// transfer's `take`.
    Reply conclude(CURLcode code, const std::string& problem);

private:
    bool take(std::string_view bytes);
    [[nodiscard]] std::optional<Reply> judge_head() const;

    CURL* easy_;
    const Transfer& transfer_;
    Range expected_;
    std::uint64_t received_ = 0;
    std::uint64_t ignored_ = 0;
    bool started_ = false;
    std::optional<Reply> verdict_;
    std::exception_ptr thrown_;
};

/// One libcurl handle, which makes one request at a time and follows no redirect.
class Connection {
public:
    struct Address {
        std::string url;
        std::string user;
        std::string password;
    };

    Connection(const Settings& settings, const Reporter& reporter);

    /// Returns the reply and the URL that the server redirects to, which is empty if there is no redirect.
    std::pair<Reply, std::string> request(const Address& address, const Transfer& transfer);

private:
    using Handle = std::unique_ptr<void, void (*)(void*)>;

    const Reporter& reporter_;
    std::chrono::seconds stall_timeout_;
    Handle multi_;
    Handle easy_;
};

}  // namespace minictk::net
