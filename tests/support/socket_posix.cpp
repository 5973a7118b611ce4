#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "support/socket.hpp"

namespace minictk::test {
namespace {

int descriptor(std::intptr_t handle) {
    return static_cast<int>(handle);
}

bool ready(std::intptr_t handle, short events, int milliseconds) {
    pollfd request{descriptor(handle), events, 0};
    return ::poll(&request, 1, milliseconds) > 0;
}

}  // namespace

Socket Socket::listen() {
    const int handle = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    Socket socket(handle);
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (::bind(handle, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
        ::listen(handle, SOMAXCONN) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot listen on loopback");
    }
    return socket;
}

Socket::~Socket() {
    if (handle_ != closed) ::close(descriptor(handle_));
}

unsigned Socket::port() const {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    ::getsockname(descriptor(handle_), reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin_port);
}

std::optional<Socket> Socket::accept() const {
    if (!ready(handle_, POLLIN, moment_ms)) return std::nullopt;
    const int handle = ::accept4(descriptor(handle_), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (handle < 0) return std::nullopt;
    const int on = 1;
    ::setsockopt(handle, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return Socket(handle);
}

bool Socket::receive(std::string& bytes) const {
    if (!ready(handle_, POLLIN, moment_ms)) return true;
    std::array<char, 4096> buffer{};
    const auto count = ::recv(descriptor(handle_), buffer.data(), buffer.size(), 0);
    if (count > 0) bytes.append(buffer.data(), static_cast<std::size_t>(count));
    return count > 0;
}

bool Socket::send(std::string_view& bytes) const {
    if (!ready(handle_, POLLOUT, moment_ms)) return true;
    const auto count = ::send(descriptor(handle_), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0) return errno == EAGAIN;
    bytes.remove_prefix(static_cast<std::size_t>(count));
    return true;
}

void Socket::reset_on_close() const {
    const linger at_once{1, 0};
    ::setsockopt(descriptor(handle_), SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
}

}  // namespace minictk::test
