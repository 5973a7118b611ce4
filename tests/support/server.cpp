#include "support/server.hpp"

#include <mutex>
#include <thread>

#include "support/process.hpp"

namespace minictk::test {

struct Server::State {
    Path root;
    Socket listener = Socket::listen();
    std::atomic<bool> stopping = false;
    std::thread acceptor;

    std::mutex mutex;
    std::vector<std::pair<std::string, Rule>> rules;
    std::vector<HttpRequest> requests;
    std::string authorization;

    Reply choose(const HttpRequest& request) {
        const std::scoped_lock lock(mutex);
        requests.push_back(request);
        if (!authorization.empty() && request.header("authorization") != authorization) {
            return {.status = 401, .headers = {"WWW-Authenticate: Basic realm=\"mock\""}};
        }
        for (auto& [part, rule] : rules) {
            if (request.path.find(part) == std::string::npos) continue;
            if (auto reply = rule(request)) return *reply;
        }
        return {};
    }

    void serve(Socket socket) {
        HttpConnection connection(std::move(socket), stopping);
        while (const auto request = connection.next_request()) {
            if (!connection.answer(*request, choose(*request), root)) break;
        }
    }

    void accept_all() {
        std::vector<std::thread> threads;
        while (!stopping) {
            if (auto socket = listener.accept())
                threads.emplace_back(&State::serve, this, std::move(*socket));
        }
        for (auto& thread : threads) thread.join();
    }
};

Server::Server(Path root) : state_(std::make_unique<State>()) {
    state_->root = std::move(root);
    state_->acceptor = std::thread(&State::accept_all, state_.get());
}

Server::~Server() {
    state_->stopping = true;
    state_->acceptor.join();
}

unsigned Server::port() const {
    return state_->listener.port();
}

std::string Server::url(const std::string& credentials) const {
    return "http://" + (credentials.empty() ? "" : credentials + "@") + "127.0.0.1:" + std::to_string(port());
}

void Server::script(const std::string& part, std::vector<Reply> replies) {
    decide(part, [replies = std::move(replies), next = std::size_t{0}](const HttpRequest&) mutable {
        return next < replies.size() ? std::optional(replies[next++]) : std::nullopt;
    });
}

void Server::always(const std::string& part, const Reply& reply) {
    decide(part, [reply](const HttpRequest&) { return reply; });
}

void Server::decide(const std::string& part, Rule rule) {
    const std::scoped_lock lock(state_->mutex);
    state_->rules.emplace(state_->rules.begin(), part, std::move(rule));
}

void Server::require_credentials(const std::string& credentials) {
    const std::scoped_lock lock(state_->mutex);
    state_->authorization = basic_authorization(credentials);
}

void Server::reset() {
    const std::scoped_lock lock(state_->mutex);
    state_->rules.clear();
    state_->requests.clear();
}

std::vector<HttpRequest> Server::requests(const std::string& part) const {
    const std::scoped_lock lock(state_->mutex);
    auto found = state_->requests;
    std::erase_if(found,
                  [&](const HttpRequest& request) { return request.path.find(part) == std::string::npos; });
    return found;
}

void Server::wait_for(const std::string& part, std::size_t number) const {
    wait_until([&] { return count(part) >= number; }, "a request for " + part);
}

std::string basic_authorization(std::string_view credentials) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string result = "Basic ";
    for (std::size_t at = 0; at < credentials.size(); at += 3) {
        const auto group = credentials.substr(at, 3);
        unsigned bits = 0;
        for (std::size_t byte = 0; byte < 3; ++byte) {
            bits = bits << 8U | (byte < group.size() ? static_cast<unsigned char>(group[byte]) : 0U);
        }
        for (std::size_t digit = 0; digit < 4; ++digit) {
            result += digit <= group.size() ? digits[bits >> (18 - 6 * digit) & 63U] : '=';
        }
    }
    return result;
}

}  // namespace minictk::test
