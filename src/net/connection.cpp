#include "net/connection.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <array>
#include <exception>

#include "model/limits.hpp"
#include "model/text.hpp"
#include "sys/machine.hpp"

namespace minictk::net {
namespace {

using Result = Reply::Result;
using Clock = std::chrono::steady_clock;

void require(bool succeeded) {
    if (!succeeded)
        throw Error(ErrorKind::failure, "libcurl could not be set up", "it must be 7.85 or later, with TLS");
}

template <class Value>
void set(CURL* easy, CURLoption option, Value value) {
    require(curl_easy_setopt(easy, option, value) == CURLE_OK);
}

template <class Value>
Value info(CURL* easy, CURLINFO which) {
    Value value{};
    curl_easy_getinfo(easy, which, &value);
    return value;
}

std::string header(CURL* easy, const char* name) {
    curl_header* found = nullptr;
    return curl_easy_header(easy, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

void set_certificates(CURL* easy, const Settings& settings) {
    sys::Certificates trusted{settings.ca_bundle, settings.ca_folder};
    if (trusted.bundle.empty() && trusted.folder.empty()) trusted = sys::system_certificates();
    const auto bundle = sys::text(trusted.bundle);
    const auto folder = sys::text(trusted.folder);
    // Null clears the places built into libcurl. Windows' TLS has no folders, and refuses those options.
    for (const auto option : {CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO})
        set(easy, option, bundle.empty() ? nullptr : bundle.c_str());
    for (const auto option : {CURLOPT_CAPATH, CURLOPT_PROXY_CAPATH}) {
        curl_easy_setopt(easy, option, folder.empty() ? nullptr : folder.c_str());
    }
    // Windows would refuse every private CA that publishes no revocation list.
    set(easy, CURLOPT_SSL_OPTIONS, static_cast<long>(CURLSSLOPT_REVOKE_BEST_EFFORT));
}

Reply reply_for_status(long status, std::chrono::seconds retry_after) {
    const auto problem = fmt::format("HTTP {}", status);
    if (status == 404 || status == 410) return {Result::not_found, problem};
    if (status == 416) return {Result::range_refused, problem};
    if (status == 408 || status == 429 || status >= 500)
        return {Result::dropped, problem, {}, {}, retry_after};
    if (status == 407)
        return {Result::refused, problem + " from the proxy", "put the proxy's credentials in https_proxy"};
    if (status == 401 || status == 403) {
        return {Result::refused, problem,
                "if the server needs credentials, put them in the URL or use --netrc"};
    }
    return {Result::refused, problem, "check the URL"};
}

Reply reply_for_error(CURLcode code, const std::string& problem) {
    switch (code) {
        case CURLE_PEER_FAILED_VERIFICATION:
        case CURLE_SSL_CACERT_BADFILE:
            return {Result::refused, "TLS certificate not trusted: " + problem,
                    "install the system's CA certificates, or name a private CA with --ca-bundle or "
                    "SSL_CERT_FILE"};
        case CURLE_COULDNT_RESOLVE_HOST:
        case CURLE_COULDNT_RESOLVE_PROXY:
        case CURLE_COULDNT_CONNECT:
            return {Result::unreachable, problem, "check the address, the network and any proxy variables"};
        case CURLE_UNSUPPORTED_PROTOCOL:
        case CURLE_URL_MALFORMAT:
            return {Result::refused, problem, "check the URL and any proxy variables"};
        default:
            return {Result::dropped, problem};
    }
}

/// Judges the response's head before any byte is handed on, and counts the body.
class Receiver {
public:
    Receiver(CURL* easy, const Transfer& transfer)
        : easy_(easy), transfer_(transfer), wanted_(transfer.range.value_or(Range{0, transfer.size})) {}

    static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t count, void* self) noexcept {
        auto& receiver = *static_cast<Receiver*>(self);
        try {
            if (receiver.take({bytes, count})) return count;
        } catch (...) {
            receiver.thrown_ = std::current_exception();
        }
        return count + 1;  // any other count stops the transfer
    }

    /// Bytes of the head count too: they show that the server is there.
    [[nodiscard]] std::uint64_t activity() const {
        return received_ + static_cast<std::uint64_t>(info<long>(easy_, CURLINFO_HEADER_SIZE));
    }

    Reply conclude(CURLcode code, const std::string& problem) {
        if (thrown_) std::rethrow_exception(thrown_);
        if (code == CURLE_OK && !started_) verdict_ = judge_head();
        if (verdict_) return *verdict_;
        if (const auto proxy = info<long>(easy_, CURLINFO_HTTP_CONNECTCODE);
            code != CURLE_OK && proxy >= 400) {
            auto reply = reply_for_status(proxy, {});
            if (reply.result != Result::dropped) reply.result = Result::refused;
            reply.problem = fmt::format("HTTP {} from the proxy", proxy);
            return reply;
        }
        const bool has_all = transfer_.is_exact && started_ && received_ == wanted_.end - wanted_.begin;
        if (has_all || (code == CURLE_OK && !transfer_.is_exact)) return {};
        if (code != CURLE_OK) return reply_for_error(code, problem);
        // A chunked body has an end mark, so it is known to be whole; one that ends with its connection is
        // not.
        if (!transfer_.range && !header(easy_, "Transfer-Encoding").empty())
            return wrong_size(transfer_, received_);
        return {Result::dropped, "the body ended early"};
    }

private:
    bool take(std::string_view bytes) {
        if (!std::exchange(started_, true)) verdict_ = judge_head();
        if (!verdict_ && bytes.size() > wanted_.end - wanted_.begin - received_) {
            verdict_ = transfer_.range ? Reply{Result::range_refused, "more was sent than was asked for"}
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

    [[nodiscard]] std::optional<Reply> judge_head() const {
        const auto status = info<long>(easy_, CURLINFO_RESPONSE_CODE);
        if (status == 206 && transfer_.range) {
            const auto words = split(header(easy_, "Content-Range"), " -/");  // bytes FIRST-LAST/TOTAL
            if (words.size() != 4 || parse_number(words[1]) != wanted_.begin)
                return Reply{Result::range_refused, "a wrong range was sent"};
            const auto total = parse_number(words[3]).value_or(transfer_.size);
            return total == transfer_.size ? std::nullopt : std::optional(wrong_size(transfer_, total));
        }
        if (transfer_.range && (status == 200 || status == 400 || status == 501))
            return Reply{Result::range_refused, "Range is not supported"};
        if (status != 200)
            return reply_for_status(status,
                                    std::chrono::seconds(info<curl_off_t>(easy_, CURLINFO_RETRY_AFTER)));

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

    CURL* easy_;
    const Transfer& transfer_;
    Range wanted_;
    std::uint64_t received_ = 0;
    std::uint64_t ignored_ = 0;
    bool started_ = false;
    std::optional<Reply> verdict_;
    std::exception_ptr thrown_;
};

CURLM* start_multi() {
    static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
    require(started == CURLE_OK);
    return curl_multi_init();
}

}  // namespace

Connection::Connection(const Settings& settings, const Reporter& reporter)
    : reporter_(reporter),
      stall_timeout_(settings.stall_timeout),
      multi_(start_multi(), [](void* multi) { curl_multi_cleanup(multi); }),
      easy_(curl_easy_init(), [](void* easy) { curl_easy_cleanup(easy); }) {
    require(multi_ && easy_);
    CURL* easy = easy_.get();
    set(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    set(easy, CURLOPT_USERAGENT, "minictk/" MINICTK_VERSION);
    set(easy, CURLOPT_NOSIGNAL, 1L);
    set(easy, CURLOPT_BUFFERSIZE, 256L << 10);
    set(easy, CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    set(easy, CURLOPT_NETRC, static_cast<long>(settings.netrc ? CURL_NETRC_OPTIONAL : CURL_NETRC_IGNORED));
    set(easy, CURLOPT_WRITEFUNCTION, &Receiver::on_bytes);
#if LIBCURL_VERSION_NUM >= 0x075700
    set(easy, CURLOPT_QUICK_EXIT, 1L);  // Ctrl-C must not wait for a name server
#endif
    set_certificates(easy, settings);
}

std::pair<Reply, std::string> Connection::request(const Address& address, const Transfer& transfer) {
    CURL* easy = easy_.get();
    Receiver receiver(easy, transfer);
    std::array<char, CURL_ERROR_SIZE> message{};
    const auto range =
        transfer.range
            ? fmt::format("{}-{}", transfer.range->begin,
                          transfer.range->end == transfer.size ? "" : std::to_string(transfer.range->end - 1))
            : "";
    const auto or_null = [](const std::string& text) { return text.empty() ? nullptr : text.c_str(); };
    set(easy, CURLOPT_URL, address.url.c_str());
    set(easy, CURLOPT_USERNAME, or_null(address.user));
    set(easy, CURLOPT_PASSWORD, or_null(address.password));
    set(easy, CURLOPT_RANGE, or_null(range));
    set(easy, CURLOPT_WRITEDATA, &receiver);
    set(easy, CURLOPT_ERRORBUFFER, message.data());

    // The multi interface, because the easy one looks for a cancellation only once a second.
    require(curl_multi_add_handle(multi_.get(), easy) == CURLM_OK);
    const auto detach = [&](CURL* handle) {
        curl_multi_remove_handle(multi_.get(), handle);
        curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, nullptr);
    };
    const std::unique_ptr<CURL, decltype(detach)> attached(easy, detach);
    auto last_active = Clock::now();
    std::uint64_t activity = 0;
    for (int running = 1;;) {
        reporter_.check();
        require(curl_multi_perform(multi_.get(), &running) == CURLM_OK);
        if (running == 0) break;
        if (receiver.activity() != activity) last_active = Clock::now();
        activity = receiver.activity();
        if (Clock::now() - last_active > stall_timeout_) {
            return {{activity == 0 ? Result::unreachable : Result::dropped,
                     fmt::format("stalled: nothing arrived for {} s", stall_timeout_.count())},
                    {}};
        }
        require(curl_multi_poll(multi_.get(), nullptr, 0, 50, nullptr) == CURLM_OK);
    }

    int queued = 0;
    const CURLMsg* done = curl_multi_info_read(multi_.get(), &queued);
    require(done != nullptr);
    const CURLcode code = done->data.result;
    auto reply = receiver.conclude(
        code, without_credentials(message[0] != '\0' ? message.data() : curl_easy_strerror(code)));
    const auto status = info<long>(easy, CURLINFO_RESPONSE_CODE);
    const char* location = status / 100 == 3 ? info<const char*>(easy, CURLINFO_REDIRECT_URL) : nullptr;
    return {std::move(reply), location != nullptr ? location : ""};
}

}  // namespace minictk::net
