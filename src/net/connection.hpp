#pragma once

#include <memory>
#include <string>
#include <utility>

#include "minictk/options.hpp"
#include "net/transfer.hpp"
#include "work/reporter.hpp"

namespace minictk::net {

/// One libcurl handle, which makes one request at a time and follows no redirect.
class Connection {
public:
    struct Address {
        std::string url;
        std::string user;
        std::string password;
    };

    Connection(const Settings& settings, const Reporter& reporter);

    /// The reply, and the place that the server redirects to if it does.
    std::pair<Reply, std::string> request(const Address& address, const Transfer& transfer);

private:
    using Handle = std::unique_ptr<void, void (*)(void*)>;

    const Reporter& reporter_;
    std::chrono::seconds stall_timeout_;
    Handle multi_;
    Handle easy_;
};

}  // namespace minictk::net
