#include "net/connection.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <array>

#include "net/receiver.hpp"
#include "sys/machine.hpp"

namespace minictk::net {
namespace {

using Clock = std::chrono::steady_clock;

void require(bool succeeded) {
    if (!succeeded)
        throw Error(ErrorKind::failure, "libcurl could not be set up", "it must be 7.85 or later, with TLS");
}

template <class Value>
void set(CURL* easy, CURLoption option, Value value) {
    require(curl_easy_setopt(easy, option, value) == CURLE_OK);
}

void set_certificates(CURL* easy, const Settings& settings) {
    // Windows' TLS takes no folders.
    sys::Certificates trusted{settings.ca_bundle, sys::on_windows ? sys::Path() : settings.ca_folder};
    if (trusted.bundle.empty() && trusted.folder.empty()) trusted = sys::system_certificates();
    const auto bundle = sys::text(trusted.bundle);
    const auto folder = sys::text(trusted.folder);
    // Null clears the places built into libcurl.
    for (const auto option : {CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO})
        set(easy, option, bundle.empty() ? nullptr : bundle.c_str());
    for (const auto option : {CURLOPT_CAPATH, CURLOPT_PROXY_CAPATH}) {
        curl_easy_setopt(easy, option, folder.empty() ? nullptr : folder.c_str());
    }
    curl_blob pem{trusted.pem.data(), trusted.pem.size(), CURL_BLOB_COPY};
    for (const auto option : {CURLOPT_CAINFO_BLOB, CURLOPT_PROXY_CAINFO_BLOB}) {
        if (!trusted.pem.empty()) set(easy, option, &pem);
    }
    // Windows would refuse every private CA that publishes no revocation list.
    set(easy, CURLOPT_SSL_OPTIONS, static_cast<long>(CURLSSLOPT_REVOKE_BEST_EFFORT));
}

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
            return {{activity == 0 ? Reply::Result::unreachable : Reply::Result::dropped,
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
