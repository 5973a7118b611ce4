#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace minictk::test {

/// A TCP socket on 127.0.0.1 that children do not inherit. No call waits for more than a moment, so that
/// a thread which loops over one can notice that it should stop.
class Socket {
public:
    /// Listens on a free port.
    static Socket listen();
    Socket(Socket&& other) noexcept : handle_(std::exchange(other.handle_, closed)) {}
    Socket& operator=(Socket&&) = delete;
    ~Socket();

    [[nodiscard]] unsigned port() const;
    [[nodiscard]] std::optional<Socket> accept() const;
    /// Appends what has arrived, if anything. False once the peer has gone.
    bool receive(std::string& bytes) const;
    /// Drops from `bytes` what it could send. False once the peer has gone.
    bool send(std::string_view& bytes) const;
    /// Makes the destructor send a reset in place of an orderly close.
    void reset_on_close() const;

private:
    static constexpr std::intptr_t closed = -1;
    static constexpr int moment_ms = 10;
    explicit Socket(std::intptr_t handle) : handle_(handle) {}

    std::intptr_t handle_;
};

}  // namespace minictk::test
