#include "fetch/net/connection.hpp"

#include <array>

#include "base/errors.hpp"
#include "base/limits.hpp"
#include "base/sys/machine.hpp"
#include "base/text/text.hpp"

namespace minictk::net {
namespace {

using Clock = std::chrono::steady_clock;

void require(bool succeeded) {
    if (!succeeded) throw failed("libcurl could not be set up", "it must be 7.85 or later, with TLS");
}

template <class Value>
void set(CURL* easy, CURLoption option, Value value) {
    require(curl_easy_setopt(easy, option, value) == CURLE_OK);
}

void set_certificates(CURL* easy, const Settings& settings) {
    // Windows' TLS library does not accept a folder of certificates.
    sys::Certificates trusted{.bundle = settings.ca_bundle,
                              .folder = sys::on_windows ? sys::Path() : settings.ca_folder};
    if (trusted.bundle.empty() && trusted.folder.empty()) trusted = sys::system_certificates();
    const auto bundle = sys::text(trusted.bundle);
    const auto folder = sys::text(trusted.folder);
    // A null path turns off the default location that was built into libcurl.
    for (const auto option : {CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO})
        set(easy, option, bundle.empty() ? nullptr : bundle.c_str());
    for (const auto option : {CURLOPT_CAPATH, CURLOPT_PROXY_CAPATH}) {
        curl_easy_setopt(easy, option, folder.empty() ? nullptr : folder.c_str());
    }
    curl_blob pem{.data = trusted.pem.data(), .len = trusted.pem.size(), .flags = CURL_BLOB_COPY};
    for (const auto option : {CURLOPT_CAINFO_BLOB, CURLOPT_PROXY_CAINFO_BLOB}) {
        if (!trusted.pem.empty()) set(easy, option, &pem);
    }
    // Without this option, Windows would refuse every private CA that publishes no revocation list.
    set(easy, CURLOPT_SSL_OPTIONS, static_cast<long>(CURLSSLOPT_REVOKE_BEST_EFFORT));
}

/// libcurl's own message can quote a proxy's address with its password, so it is used only for the failures
/// whose messages are known to be about certificates and byte counts.
std::string describe_failure(CURL* easy, CURLcode code, std::string_view message) {
    if (code == CURLE_OUT_OF_MEMORY) throw out_of_memory("downloading");
    const bool is_safe = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
                         code == CURLE_SSL_CONNECT_ERROR || code == CURLE_PARTIAL_FILE ||
                         code == CURLE_RECV_ERROR;
    if (is_safe && !message.empty()) return std::string(message);
    const auto number = code == CURLE_COULDNT_CONNECT ? info<long>(easy, CURLINFO_OS_ERRNO) : 0;
    if (number == 0) return curl_easy_strerror(code);
    return fmt::format("{}: {}", curl_easy_strerror(code),
                       trim(std::system_category().message(static_cast<int>(number))));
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
    if (!multi_ || !easy_) sys::require_descriptors();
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
    // A range always states its end, since old versions of Azure Blob Storage ignore an open-ended range.
    const auto range =
        transfer.range ? fmt::format("{}-{}", transfer.range->begin, transfer.range->end - 1) : "";
    const auto or_null = [](const std::string& text) { return text.empty() ? nullptr : text.c_str(); };
    set(easy, CURLOPT_URL, address.url.c_str());
    set(easy, CURLOPT_USERNAME, or_null(address.user));
    set(easy, CURLOPT_PASSWORD, or_null(address.password));
    set(easy, CURLOPT_RANGE, or_null(range));
    set(easy, CURLOPT_WRITEDATA, &receiver);
    set(easy, CURLOPT_ERRORBUFFER, message.data());

    // The multi interface is used because the easy interface checks for cancellation only once a second.
    require(curl_multi_add_handle(multi_.get(), easy) == CURLM_OK);
    const auto detach = [&](CURL* handle) {
        curl_multi_remove_handle(multi_.get(), handle);
        curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, nullptr);
    };
    const std::unique_ptr<CURL, decltype(detach)> attached(easy, detach);
    // The stall timer restarts when the server first answers, and then each time that `enough` more
    // bytes have arrived.
    const auto enough = limits::slowest_bytes_per_second * static_cast<std::uint64_t>(stall_timeout_.count());
    auto marked_at = Clock::now();
    std::uint64_t mark = 0;
    for (int running = 1;;) {
        reporter_.check();
        require(curl_multi_perform(multi_.get(), &running) == CURLM_OK);
        if (running == 0) break;
        const auto arrived = receiver.activity() - mark;
        if (arrived >= (mark == 0 ? 1 : enough)) {
            marked_at = Clock::now();
            mark += arrived;
        } else if (Clock::now() - marked_at > stall_timeout_) {
            return {{.result = mark == 0 ? Reply::Result::unreachable : Reply::Result::dropped,
                     .problem = fmt::format("stalled: {} arrived in {} s",
                                            arrived == 0 ? "nothing" : "only " + human_size(arrived),
                                            stall_timeout_.count())},
                    {}};
        }
        require(curl_multi_poll(multi_.get(), nullptr, 0, 50, nullptr) == CURLM_OK);
    }

    int queued = 0;
    const CURLMsg* done = curl_multi_info_read(multi_.get(), &queued);
    require(done != nullptr);
    const CURLcode code = done->data.result;
    if (code != CURLE_OK) sys::require_descriptors();  // libcurl blames the server for a lack of descriptors
    auto reply = receiver.conclude(code, describe_failure(easy, code, message.data()));
    const auto status = info<long>(easy, CURLINFO_RESPONSE_CODE);
    const char* location = status / 100 == 3 ? info<const char*>(easy, CURLINFO_REDIRECT_URL) : nullptr;
    return {std::move(reply), location != nullptr ? location : ""};
}

}  // namespace minictk::net
