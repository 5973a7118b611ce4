#include "fetch/net/client.hpp"

#include "base/limits.hpp"
#include "base/text/text.hpp"
#include "fetch/net/connection.hpp"

namespace minictk::net {

Client::Client(Settings settings, const Reporter& reporter)
    : settings_(std::move(settings)), reporter_(reporter) {}

Client::~Client() = default;

Reply Client::get(const Transfer& transfer) {
    if (transfer.url.is_local()) return read_local(transfer);
    if (settings_.offline)
        return {.result = Reply::Result::refused,
                .problem = "no connection is allowed",
                .hint = hint::change("run again without {}", "--offline")};

    std::unique_ptr<Connection> connection;
    {
        const std::lock_guard guard(mutex_);
        if (idle_.empty()) idle_.push_back(std::make_unique<Connection>(settings_, reporter_));
        connection = std::move(idle_.back());
        idle_.pop_back();
    }
    auto reply = follow(*connection, transfer);
    const std::lock_guard guard(mutex_);
    idle_.push_back(std::move(connection));
    return reply;
}

Reply Client::follow(Connection& connection, const Transfer& transfer) {
    Url url = transfer.url;
    for (int redirects = 0;; ++redirects) {
        const bool is_first_origin = url.origin() == transfer.url.origin();
        const auto& login = is_first_origin && url.user_.empty() ? transfer.url : url;
        reporter_.detail(
            fmt::format("GET {}{}", url.display(),
                        transfer.range ? fmt::format(" from byte {}", transfer.range->begin) : ""));
        const auto address = url.origin() + url.path_ + (url.query_.empty() ? "" : '?' + url.query_);
        auto [reply, location] =
            connection.request({.url = address, .user = login.user_, .password = login.password_}, transfer);
        if (redirects > 0) reply.final_url = url.display();
        if (location.empty()) return reply;

        const auto refuse = [&, final_url = reply.final_url](const std::string& problem) {
            return Reply{.result = Reply::Result::refused,
                         .problem = problem,
                         .hint = "ask the server's owner, or use another mirror",
                         .final_url = final_url};
        };
        if (redirects == limits::redirects)
            return refuse(fmt::format("more redirects than the limit of {}", limits::redirects));
        const bool was_https = url.is_https();
        try {
            url = Url::parse(location);
        } catch (const Error&) {
            url = {};
        }
        if (url.is_local()) return refuse("it redirects to something that is not an http or https URL");
        if (was_https && !url.is_https())
            return refuse("it redirects from HTTPS down to HTTP, at " + url.display());
    }
}

}  // namespace minictk::net
