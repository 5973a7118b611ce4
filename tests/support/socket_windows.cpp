#include <winsock2.h>

#include <array>
#include <system_error>

#include "support/socket.hpp"

namespace minictk::test {
namespace {

SOCKET descriptor(std::intptr_t handle) {
    return static_cast<SOCKET>(handle);
}

bool ready(std::intptr_t handle, short events, int milliseconds) {
    WSAPOLLFD request{descriptor(handle), events, 0};
    return ::WSAPoll(&request, 1, milliseconds) > 0;
}

}  // namespace

Socket Socket::listen() {
    WSADATA unused{};
    ::WSAStartup(MAKEWORD(2, 2), &unused);
    const SOCKET handle =
        ::WSASocketW(AF_INET, SOCK_STREAM, 0, nullptr, 0, WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
    Socket socket(static_cast<std::intptr_t>(handle));
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = ::htonl(INADDR_LOOPBACK);
    if (::bind(handle, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
        ::listen(handle, SOMAXCONN) != 0) {
        throw std::system_error(::WSAGetLastError(), std::system_category(), "cannot listen on loopback");
    }
    return socket;
}

Socket::~Socket() {
    if (handle_ != closed) ::closesocket(descriptor(handle_));
}

unsigned Socket::port() const {
    sockaddr_in address{};
    int size = sizeof address;
    ::getsockname(descriptor(handle_), reinterpret_cast<sockaddr*>(&address), &size);
    return ::ntohs(address.sin_port);
}

std::optional<Socket> Socket::accept() const {
    if (!ready(handle_, POLLIN, moment_ms)) return std::nullopt;
    const SOCKET handle = ::accept(descriptor(handle_), nullptr, nullptr);
    if (handle == INVALID_SOCKET) return std::nullopt;
    u_long on = 1;
    ::ioctlsocket(handle, static_cast<long>(FIONBIO), &on);
    ::setsockopt(handle, IPPROTO_TCP, TCP_NODELAY, reinterpret_cast<const char*>(&on), sizeof on);
    return Socket(static_cast<std::intptr_t>(handle));
}

bool Socket::receive(std::string& bytes) const {
    if (!ready(handle_, POLLIN, moment_ms)) return true;
    std::array<char, 4096> buffer{};
    const int count = ::recv(descriptor(handle_), buffer.data(), static_cast<int>(buffer.size()), 0);
    if (count > 0) bytes.append(buffer.data(), static_cast<std::size_t>(count));
    return count > 0;
}

bool Socket::send(std::string_view& bytes) const {
    if (!ready(handle_, POLLOUT, moment_ms)) return true;
    const int count = ::send(descriptor(handle_), bytes.data(), static_cast<int>(bytes.size()), 0);
    if (count < 0) return ::WSAGetLastError() == WSAEWOULDBLOCK;
    bytes.remove_prefix(static_cast<std::size_t>(count));
    return true;
}

void Socket::reset_on_close() const {
    const linger at_once{1, 0};
    ::setsockopt(descriptor(handle_), SOL_SOCKET, SO_LINGER, reinterpret_cast<const char*>(&at_once),
                 sizeof at_once);
}

}  // namespace minictk::test
