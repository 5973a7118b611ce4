#include "fetch/net/connection.hpp"

#include <utility>

#include "base/limits.hpp"
#include "base/text/text.hpp"

namespace minictk::net {
namespace {

using Result = Reply::Result;

std::string header(CURL* easy, const char* name) {
    curl_header* found = nullptr;
    return curl_easy_header(easy, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

Reply reply_for_status(long status, std::chrono::seconds retry_after) {
    const auto problem = fmt::format("HTTP {}", status);
    if (status == 404 || status == 410) return {.result = Result::not_found, .problem = problem};
    if (status == 416) return {.result = Result::range_refused, .problem = problem};
    if (status == 408 || status == 429 || status >= 500)
        return {.result = Result::dropped, .problem = problem, .retry_after = retry_after};
    if (status == 407)
        return {.result = Result::refused,
                .problem = problem + " from the proxy",
                .hint = "put the proxy's credentials in https_proxy"};
    const auto credentials =
        "if the server needs credentials, put them in the URL" | hint::set("use {}", "--netrc");
    if (status == 401) return {.result = Result::refused, .problem = problem, .hint = credentials};
    if (status == 403) {
        return {
            .result = Result::forbidden,
            .problem = problem,
            .hint = hint::because(
                "S3 and similar stores also answer 403 for a missing file, so check that the source has it",
                credentials)};
    }
    return {.result = Result::refused, .problem = problem, .hint = "check the URL"};
}

Reply reply_for_error(CURLcode code, const std::string& problem) {
    switch (code) {
        case CURLE_PEER_FAILED_VERIFICATION:
        case CURLE_SSL_CACERT_BADFILE:
            return {.result = Result::refused,
                    .problem = "TLS certificate not trusted: " + problem,
                    .hint = "install the system's CA certificates" |
                            hint::set("name a private CA with {}", "--ca-bundle")};
        case CURLE_COULDNT_RESOLVE_HOST:
        case CURLE_COULDNT_RESOLVE_PROXY:
        case CURLE_COULDNT_CONNECT:
            return {.result = Result::unreachable,
                    .problem = problem,
                    .hint = "check the address, the network and any proxy variables"};
        case CURLE_UNSUPPORTED_PROTOCOL:
        case CURLE_URL_MALFORMAT:
            return {.result = Result::refused,
                    .problem = problem,
                    .hint = "check the URL and any proxy variables"};
        default:
            return {.result = Result::dropped, .problem = problem};
    }
}

}  // namespace

std::size_t Receiver::on_bytes(char* bytes, std::size_t /*item_size*/, std::size_t count,
                               void* self) noexcept {
    auto& receiver = *static_cast<Receiver*>(self);
    try {
        if (receiver.take({bytes, count})) return count;
    } catch (...) {
        receiver.thrown_ = std::current_exception();
    }
    return count + 1;  // any other count stops the transfer
}

std::uint64_t Receiver::activity() const {
    return received_ + static_cast<std::uint64_t>(info<long>(easy_, CURLINFO_HEADER_SIZE));
}

Reply Receiver::conclude(CURLcode code, const std::string& problem) {
    if (thrown_) std::rethrow_exception(thrown_);
    if (code == CURLE_OK && !started_) verdict_ = judge_head();
    if (verdict_) return *verdict_;
    if (const auto proxy = info<long>(easy_, CURLINFO_HTTP_CONNECTCODE); code != CURLE_OK && proxy >= 400) {
        auto reply = reply_for_status(proxy, {});
        if (reply.result != Result::dropped) reply.result = Result::refused;
        reply.problem = fmt::format("HTTP {} from the proxy", proxy);
        return reply;
    }
    const bool has_all = transfer_.is_exact && started_ && received_ == expected_.end - expected_.begin;
    if (has_all || (code == CURLE_OK && !transfer_.is_exact)) return {};
    if (code != CURLE_OK) return reply_for_error(code, problem);
    // A chunked body that ended properly is complete, so the file has the wrong size. Any other short body
    // may just have been cut off.
    if (!transfer_.range && !header(easy_, "Transfer-Encoding").empty())
        return wrong_size(transfer_, received_);
    return {.result = Result::dropped, .problem = "the body ended early"};
}

bool Receiver::take(std::string_view bytes) {
    if (!std::exchange(started_, true)) verdict_ = judge_head();
    if (!verdict_ && bytes.size() > expected_.end - expected_.begin - received_) {
        verdict_ = transfer_.range ? Reply{.result = Result::range_refused,
                                           .problem = "the server sent more than the requested range"}
                                   : wrong_size(transfer_, std::nullopt);
    }
    if (verdict_) {
        // libcurl works out where a redirect leads only if its body is read to the end.
        ignored_ += bytes.size();
        return info<long>(easy_, CURLINFO_RESPONSE_CODE) / 100 == 3 && ignored_ < limits::mib;
    }
    transfer_.take(bytes);
    received_ += bytes.size();
    return true;
}

std::optional<Reply> Receiver::judge_head() const {
    const auto status = info<long>(easy_, CURLINFO_RESPONSE_CODE);
    if (status == 206 && transfer_.range) {
        const auto words = split(header(easy_, "Content-Range"), " -/");  // bytes FIRST-LAST/TOTAL
        if (words.size() != 4 || parse_number(words[1]) != expected_.begin)
            return Reply{.result = Result::range_refused, .problem = "the server sent the wrong range"};
        const auto total = parse_number(words[3]).value_or(transfer_.size);
        return total == transfer_.size ? std::nullopt : std::optional(wrong_size(transfer_, total));
    }
    if (transfer_.range && (status == 200 || status == 400 || status == 405 || status == 501))
        return Reply{.result = Result::range_refused, .problem = "Range is not supported"};
    if (status != 200)
        return reply_for_status(status, std::chrono::seconds(info<curl_off_t>(easy_, CURLINFO_RETRY_AFTER)));

    const auto length = info<curl_off_t>(easy_, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
    const auto size = static_cast<std::uint64_t>(length);
    if (length < 0 || (transfer_.is_exact ? size == transfer_.size : size <= transfer_.size))
        return std::nullopt;
    auto reply = wrong_size(transfer_, size);
    if (const auto encoding = header(easy_, "Content-Encoding"); !encoding.empty()) {
        reply.problem += fmt::format(" (the server sent Content-Encoding: {})", encoding);
    }
    return reply;
}

}  // namespace minictk::net
