#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "base/reporter.hpp"
#include "fetch/net/transfer.hpp"
#include "minictk/options.hpp"

namespace minictk::net {

class Connection;

/// Makes transfers, from any number of threads. Servers limit the rate of each connection, so each concurrent
/// transfer has its own connection, which later transfers reuse. libcurl is not initialised until the first
/// connection is needed.
class Client {
public:
    Client(Settings settings, const Reporter& reporter);
    ~Client();

    /// Makes one transfer. It follows redirects itself, so that two rules hold with any version of libcurl:
    /// credentials are sent only to the origin that they were given for, and HTTPS never redirects to HTTP.
    Reply get(const Transfer& transfer);

private:
    Reply follow(Connection& connection, const Transfer& transfer);

    Settings settings_;
    const Reporter& reporter_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<Connection>> idle_;
};

}  // namespace minictk::net
