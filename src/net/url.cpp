#include "net/url.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "sys/folder.hpp"
#include "text/text.hpp"

namespace minictk::net {
namespace {

using Parsed = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;

std::string part(const Parsed& url, CURLUPart which, unsigned flags = 0) {
    char* text = nullptr;
    if (curl_url_get(url.get(), which, &text, flags) != CURLUE_OK) return {};
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, &curl_free);
    return text;
}

/// Leaves no `%`, `?` or `#` for a server to read as anything but part of a name.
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

/// libcurl is built without `file`, and a file URL is simple enough.
std::string file_path(std::string_view rest) {
    if (rest.starts_with("localhost/")) rest.remove_prefix(rest.find('/'));
    if (sys::on_windows && rest.size() > 2 && rest[0] == '/' && rest[2] == ':') rest.remove_prefix(1);
    int length = 0;
    const std::unique_ptr<char, decltype(&curl_free)> decoded(
        curl_easy_unescape(nullptr, std::string(rest).c_str(), 0, &length), &curl_free);
    return decoded ? decoded.get() : "";
}

bool starts_with_scheme(std::string_view text) {
    const auto colon = text.find("://");
    return colon != std::string_view::npos && is_identifier(text.substr(0, colon));
}

/// The start of a list of sources, up to the separator that ends the first.
std::string_view first_source(std::string_view list) {
    const bool is_url = starts_with_scheme(list);
    for (std::size_t end = 0;; ++end) {
        end = list.find_first_of(", \t", end);
        const auto next_start = list.find_first_not_of(", \t", end);
        const auto source = list.substr(0, end);
        if (next_start == std::string_view::npos) return source;
        const auto rest = list.substr(next_start);
        if (starts_with_scheme(rest)) return source;
        if (!is_url && list[end] != ',') continue;  // a folder's name can have spaces
        // The separator may be part of a password or a token, which must not be cut in two and printed.
        const bool may_be_inside = source.find('?') != std::string_view::npos ||
                                   rest.substr(0, rest.find("://")).find('@') != std::string_view::npos;
        if (!may_be_inside || sys::is_present(sys::native(trim(rest.substr(0, rest.find(','))))))
            return source;
    }
}

}  // namespace

Url Url::parse(std::string_view text) {
    // The text is never quoted: in one that does not parse, nobody can tell which part is the password.
    const auto refuse = [](std::string_view why) {
        return Error(ErrorKind::usage, fmt::format("a mirror or base URL is not a usable source: {}", why),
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
            throw refuse("it is no folder, and does not start with https://");
        return url;
    }
    if (scheme != "http" && scheme != "https")
        throw refuse(fmt::format("its scheme{} is not supported", is_identifier(scheme) ? " " + scheme : ""));

    const Parsed parsed(curl_url(), &curl_url_cleanup);
    const auto code = curl_url_set(parsed.get(), CURLUPART_URL, std::string(text).c_str(), 0);
    if (code != CURLUE_OK) throw refuse(curl_url_strerror(code));
    url.scheme_ = scheme;
    url.user_ = part(parsed, CURLUPART_USER, CURLU_URLDECODE);
    url.password_ = part(parsed, CURLUPART_PASSWORD, CURLU_URLDECODE);
    url.host_ = lowercase(part(parsed, CURLUPART_HOST));
    if (url.host_.ends_with('.')) url.host_.pop_back();
    url.port_ = part(parsed, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
    url.path_ = part(parsed, CURLUPART_PATH);
    url.query_ = part(parsed, CURLUPART_QUERY);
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
    // A '/' in a password makes its first half pass for the host, and the rest for the start of the path.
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

bool may_be_an_address(std::string_view text) {
    if (text.find("://") != std::string_view::npos) return true;
    return !sys::native(text).has_root_path() && !text.starts_with('.') &&
           text.find_first_of("@?") != std::string_view::npos;
}

std::vector<std::string> split_sources(std::string_view text) {
    std::vector<std::string> sources;
    for (const auto& whole : split(text, "\r\n")) {
        const auto line = trim(whole);
        for (std::size_t start = 0; start < line.size();) {
            const auto source = first_source(line.substr(start));
            if (!trim(source).empty()) sources.emplace_back(trim(source));
            start = std::min(line.find_first_not_of(", \t", start + source.size()), line.size());
        }
    }
    return sources;
}

}  // namespace minictk::net
