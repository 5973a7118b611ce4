#pragma once

#include <functional>
#include <memory>

#include "support/http.hpp"

namespace minictk::test {

/// Serves a folder over HTTP on loopback, from threads of this process, with the faults that a test scripts.
/// A rule applies to the requests whose path contains its `part`, and the newest rule that applies wins.
class Server {
public:
    /// Called on the server's threads, one call at a time, so it must not use Catch2's macros.
    using Rule = std::function<std::optional<Reply>(const HttpRequest&)>;

    explicit Server(Path root);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server();

    [[nodiscard]] unsigned port() const;
    /// `http://127.0.0.1:PORT`, with `credentials` ("user:password") before the host if there are any.
    [[nodiscard]] std::string url(const std::string& credentials = "") const;

    /// Gives each reply once, in order, and then no longer applies.
    void script(const std::string& part, std::vector<Reply> replies);
    void always(const std::string& part, const Reply& reply);
    void decide(const std::string& part, Rule rule);
    /// Answers 401 to all requests without these credentials ("user:password"), whatever the rules say.
    void require_credentials(const std::string& credentials);
    /// Forgets the rules and the requests.
    void reset();

    /// In order of arrival.
    [[nodiscard]] std::vector<HttpRequest> requests(const std::string& part = "") const;
    [[nodiscard]] std::size_t count(const std::string& part = "") const { return requests(part).size(); }
    /// Waits for that many requests to have arrived, and throws if they have not within a minute.
    void wait_for(const std::string& part, std::size_t number = 1) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// The Authorization header that carries "user:password".
std::string basic_authorization(std::string_view credentials);

}  // namespace minictk::test
