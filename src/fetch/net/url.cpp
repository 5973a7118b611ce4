#include "fetch/net/url.hpp"

#include <curl/curl.h>

#include <memory>

#include "base/sys/folder.hpp"
#include "base/text/text.hpp"

namespace minictk::net {
namespace {

using Parsed = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;

std::string field_of(const Parsed& url, CURLUPart which, unsigned flags = 0) {
    char* text = nullptr;
    if (curl_url_get(url.get(), which, &text, flags) != CURLUE_OK) return {};
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, &curl_free);
    return text;
}

/// Escapes a path, so that a server treats any `%`, `?` or `#` as part of a name.
std::string percent_encode(std::string_view path) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    std::string result;
    for (const char c : path) {
        result += plain.find(c) != std::string_view::npos
                      ? std::string(1, c)
                      : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
    return result;
}

/// Returns the path of a `file:` URL, given the text after `://`. libcurl is built without that protocol, and
/// such a URL is simple enough to parse here.
std::string file_path(std::string_view rest) {
    if (rest.starts_with("localhost/")) rest.remove_prefix(rest.find('/'));
    if (sys::on_windows && rest.size() > 2 && rest[0] == '/' && rest[2] == ':') rest.remove_prefix(1);
    int length = 0;
    const std::unique_ptr<char, decltype(&curl_free)> decoded(
        curl_easy_unescape(nullptr, std::string(rest).c_str(), 0, &length), &curl_free);
    return decoded ? decoded.get() : "";
}

}  // namespace

Url Url::parse(std::string_view text) {
    // Errors never quote the text: if a URL does not parse, there is no way to tell which part
    // is the password.
    const auto refuse = [](std::string_view why) {
        return bad_usage(
            fmt::format("a mirror or base URL is not a usable source: {}", why),
            "give an https, http or file URL, or a folder; percent-encode any special character in "
            "a password");
    };
    Url url;
    const auto colon = text.find("://");
    const auto scheme = colon == std::string_view::npos ? std::string() : lowercase(text.substr(0, colon));
    if (scheme.empty() || scheme == "file") {
        url.path_ = scheme.empty() ? std::string(text) : file_path(text.substr(colon + 3));
        if (url.path_.empty()) throw refuse("it is empty");
        if (may_be_an_address(url.path_) && !sys::is_present(url.local_path()))
            throw refuse("it is not an existing folder, and does not start with https://");
        return url;
    }
    if (scheme != "http" && scheme != "https")
        throw refuse(fmt::format("its scheme{} is not supported", is_identifier(scheme) ? " " + scheme : ""));

    const Parsed parsed(curl_url(), &curl_url_cleanup);
    const auto code = curl_url_set(parsed.get(), CURLUPART_URL, std::string(text).c_str(), 0);
    if (code != CURLUE_OK) throw refuse(curl_url_strerror(code));
    url.scheme_ = scheme;
    url.user_ = field_of(parsed, CURLUPART_USER, CURLU_URLDECODE);
    url.password_ = field_of(parsed, CURLUPART_PASSWORD, CURLU_URLDECODE);
    url.host_ = lowercase(field_of(parsed, CURLUPART_HOST));
    if (url.host_.ends_with('.')) url.host_.pop_back();
    url.port_ = field_of(parsed, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
    url.path_ = field_of(parsed, CURLUPART_PATH);
    url.query_ = field_of(parsed, CURLUPART_QUERY);
    return url;
}

bool Url::is_in_domain(std::string_view domain) const {
    return host_ == domain || host_.ends_with('.' + std::string(domain));
}

std::string Url::origin() const {
    return fmt::format("{}://{}{}{}", scheme_, host_, port_.empty() ? "" : ":", port_);
}

std::string Url::identity() const {
    return is_local() ? path_ : origin() + path_;
}

std::string Url::display() const {
    // If a password has an unescaped '/', the URL parses with the start of the credentials as its host, and
    // the rest in its path. So everything before the path's last '@' is hidden.
    const auto at = is_local() ? std::string::npos : path_.rfind('@');
    return at == std::string::npos ? identity() : fmt::format("{}://...{}", scheme_, path_.substr(at));
}

Url Url::operator/(const RelativePath& path) const {
    Url result = *this;
    while (result.path_.ends_with('/')) result.path_.pop_back();
    if (path.empty() && !result.path_.empty()) return result;
    result.path_ += '/' + (is_local() ? path.str() : percent_encode(path.str()));
    return result;
}

}  // namespace minictk::net
