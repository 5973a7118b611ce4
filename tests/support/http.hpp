#pragma once

#include <atomic>
#include <optional>

#include "support/files.hpp"
#include "support/socket.hpp"

namespace minictk::test {

struct HttpRequest {
    std::string method;
    std::string target;                          ///< as it was sent
    std::string path;                            ///< decoded, without the query
    std::map<std::string, std::string> headers;  ///< names in lower case

    /// Empty if there is none.
    [[nodiscard]] std::string header(const std::string& name) const;
    /// Where the requested range starts; 0 if there is none.
    [[nodiscard]] std::uint64_t offset() const;
};

/// How to answer one request. `Reply{}` serves the file as a good server would.
struct Reply {
    enum class Range { honour, ignore, refuse };
    enum class Cut {
        none,
        close,
        reset,
        stall  ///< keeps the connection open and sends no more
    };

    int status = 0;                   ///< if set, it is sent with `body` alone
    Strings headers;                  ///< such as "Retry-After: 1"
    std::optional<std::string> body;  ///< in place of the file
    Range range = Range::honour;
    Cut cut = Cut::none;
    std::optional<std::uint64_t>
        after;             ///< bytes of the body before the cut; if none, not even the head is sent
    bool endless = false;  ///< declares no length, and sends spaces after the body for ever
    std::uint64_t bytes_per_second = 0;

    static Reply redirect(const std::string& url) { return {.status = 302, .headers = {"Location: " + url}}; }
    static Reply close_after(std::uint64_t bytes) { return {.cut = Cut::close, .after = bytes}; }
    static Reply reset_after(std::uint64_t bytes) { return {.cut = Cut::reset, .after = bytes}; }
    static Reply stall_after(std::uint64_t bytes) { return {.cut = Cut::stall, .after = bytes}; }
};

/// The server's end of one HTTP/1.1 connection. Every wait ends when `stopping` is set.
class HttpConnection {
public:
    HttpConnection(Socket socket, const std::atomic<bool>& stopping)
        : socket_(std::move(socket)), stopping_(stopping) {}

    /// Nothing once the client has gone.
    std::optional<HttpRequest> next_request();
    /// Answers from the files below `root`. False if the connection is of no further use.
    bool answer(const HttpRequest& request, const Reply& reply, const Path& root);

private:
    bool send(std::string_view bytes);
    bool cut(Reply::Cut how);

    Socket socket_;
    const std::atomic<bool>& stopping_;
    std::string received_;
};

}  // namespace minictk::test
