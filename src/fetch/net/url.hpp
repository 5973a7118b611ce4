#pragma once

#include <string>
#include <string_view>

#include "base/sys/path.hpp"

namespace minictk::net {

/// An `http` or `https` address, or a local path. In messages, use only `display()`, which has
/// no credentials.
class Url {
public:
    /// Parses a URL or, if there is no scheme, a path. Throws a usage error for anything else.
    static Url parse(std::string_view text);

    [[nodiscard]] bool is_local() const { return scheme_.empty(); }
    [[nodiscard]] bool is_https() const { return scheme_ == "https"; }
    [[nodiscard]] sys::Path local_path() const { return sys::native(path_); }
    /// Returns true if the host is `domain` or one of its subdomains.
    [[nodiscard]] bool is_in_domain(std::string_view domain) const;

    /// Returns the URL without user, password and query, since a query can hold a token. The scheme and host
    /// are in lower case, and a default port is left out.
    [[nodiscard]] std::string display() const;
    /// Returns text that identifies the source, whatever its credentials. Use it for comparing and hashing,
    /// and never show it.
    [[nodiscard]] std::string identity() const;
    [[nodiscard]] Url operator/(const RelativePath& path) const;

private:
    friend class Client;
    [[nodiscard]] std::string origin() const;

    std::string scheme_;
    std::string user_;
    std::string password_;
    std::string host_;
    std::string port_;
    std::string path_;
    std::string query_;
};

}  // namespace minictk::net
