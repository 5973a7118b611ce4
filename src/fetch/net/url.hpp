#pragma once

#include <string>
#include <string_view>

#include "base/sys/path.hpp"

namespace minictk::net {

/// An `http` or `https` address, or a place in the file system. The only text that it gives out for people is
/// `display()`, which has no credentials.
class Url {
public:
    /// Takes a URL or, if there is no scheme, a path. Anything else is a usage error.
    static Url parse(std::string_view text);

    [[nodiscard]] bool is_local() const { return scheme_.empty(); }
    [[nodiscard]] bool is_https() const { return scheme_ == "https"; }
    [[nodiscard]] sys::Path local_path() const { return sys::native(path_); }
    /// Whether the host is `domain` or lies below it.
    [[nodiscard]] bool is_in_domain(std::string_view domain) const;

    /// Without user, password and query, since a query can hold a token. Scheme and host are in lower case,
    /// and a default port is left out.
    [[nodiscard]] std::string display() const;
    /// Tells sources apart, whatever their credentials. It is for comparing and hashing, not for showing.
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
