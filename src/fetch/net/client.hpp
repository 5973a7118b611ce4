#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "base/reporter.hpp"
#include "fetch/net/transfer.hpp"
#include "minictk/options.hpp"

namespace minictk::net {

class Connection;

/// Makes transfers, from any number of threads. Servers limit the rate of each connection, so each
/// transfer has its own, which later ones reuse. libcurl is not started until one is needed.
class Client {
public:
    Client(Settings settings, const Reporter& reporter);
    ~Client();

    /// Follows redirects itself: credentials stay with the origin that they were given for, and HTTPS is
    /// never left once reached, whatever the version of libcurl.
    Reply get(const Transfer& transfer);

private:
    Reply follow(Connection& connection, const Transfer& transfer);

    Settings settings_;
    const Reporter& reporter_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace minictk::net
