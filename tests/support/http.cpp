#include "support/http.hpp"

#include <fmt/format.h>

#include <thread>

#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "base/text/text.hpp"

namespace minictk::test {
namespace {

using namespace std::chrono_literals;

std::string decode(std::string_view text) {
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const bool escaped = text[at] == '%' && at + 2 < text.size();
        result += escaped ? static_cast<char>(std::stoi(std::string(text.substr(at + 1, 2)), nullptr, 16))
                          : text[at];
        if (escaped) at += 2;
    }
    return result;
}

HttpRequest parse(std::string_view head) {
    const auto lines = split(head, "\r\n");
    const auto words = split(lines.at(0), " ");
    HttpRequest request{words.at(0), words.at(1), decode(words.at(1).substr(0, words.at(1).find('?')))};
    for (std::size_t index = 1; index < lines.size(); ++index) {
        const std::string_view line = lines[index];
        const auto colon = line.find(':');
        request.headers[lowercase(line.substr(0, colon))] = trim(line.substr(colon + 1));
    }
    return request;
}

/// A status, headers, and a stretch of a file or a string.
struct Response {
    int status = 200;
    Strings headers;
    std::optional<sys::File> file;
    std::string text;
    std::uint64_t begin = 0;
    std::uint64_t end = 0;

    [[nodiscard]] std::string read(std::uint64_t at, std::size_t size) const {
        if (!file) return text.substr(at, size);
        std::string bytes(size, '\0');
        bytes.resize(file->read_at(at, bytes));
        return bytes;
    }
};

void apply_range(Response& response, const HttpRequest& request, Reply::Range policy) {
    const auto range = request.header("range");
    if (range.empty() || policy == Reply::Range::ignore) return;
    const auto size = response.end;
    if (policy == Reply::Range::refuse || request.offset() >= size) {
        response.status = 416;
        response.headers.push_back(fmt::format("Content-Range: bytes */{}", size));
        response.end = 0;
        return;
    }
    response.status = 206;
    response.begin = request.offset();
    response.end = std::min(size, parse_number(range.substr(range.find('-') + 1)).value_or(size) + 1);
    response.headers.push_back(
        fmt::format("Content-Range: bytes {}-{}/{}", response.begin, response.end - 1, size));
}

Response respond(const HttpRequest& request, const Reply& reply, const Path& root) {
    Response response{.headers = reply.headers, .text = reply.body.value_or("")};
    response.end = response.text.size();
    if (reply.status != 0) {
        response.status = reply.status;
        return response;
    }
    if (!reply.body) {
        const auto path = root / sys::native(request.path).relative_path();
        if (request.path.find("/../") != std::string::npos || !std::filesystem::is_regular_file(path)) {
            response.status = 404;
            return response;
        }
        response.end = response.file.emplace(path, sys::File::Access::read).size();
    }
    apply_range(response, request, reply.range);
    return response;
}

}  // namespace

std::string HttpRequest::header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
}

std::uint64_t HttpRequest::offset() const {
    const auto parts = split(header("range"), "=-");
    return parts.size() < 2 ? 0 : parse_number(parts[1]).value_or(0);
}

std::optional<HttpRequest> HttpConnection::next_request() {
    while (received_.find("\r\n\r\n") == std::string::npos) {
        // A TLS handshake starts with this byte, and would wait for an answer for ever.
        if (stopping_ || received_.starts_with('\x16') || !socket_.receive(received_)) return std::nullopt;
    }
    const auto size = received_.find("\r\n\r\n") + 4;
    auto request = parse(received_.substr(0, size));
    received_.erase(0, size);
    return request;
}

bool HttpConnection::answer(const HttpRequest& request, const Reply& reply, const Path& root) {
    if (reply.cut != Reply::Cut::none && !reply.after) return cut(reply.cut);
    auto response = respond(request, reply, root);
    const auto length = response.end - response.begin;
    response.headers.push_back(reply.endless ? "Connection: close"
                                             : fmt::format("Content-Length: {}", length));
    if (!send(fmt::format("HTTP/1.1 {} Mock\r\n{}\r\n\r\n", response.status, join(response.headers, "\r\n"))))
        return false;
    if (request.method == "HEAD") return true;

    const auto stop = response.begin + std::min(length, reply.after.value_or(length));
    const std::uint64_t piece = reply.bytes_per_second == 0 ? 1 << 16 : reply.bytes_per_second / 50 + 1;
    for (auto at = response.begin; at < stop; at += piece) {
        if (!send(response.read(at, std::min(piece, stop - at)))) return false;
        if (reply.bytes_per_second != 0) std::this_thread::sleep_for(20ms);
    }
    if (stop < response.end) return cut(reply.cut);
    while (reply.endless) {
        if (!send(std::string(piece, ' '))) return false;
    }
    return true;
}

bool HttpConnection::send(std::string_view bytes) {
    while (!bytes.empty()) {
        if (stopping_ || !socket_.send(bytes)) return false;
    }
    return true;
}

bool HttpConnection::cut(Reply::Cut how) {
    if (how == Reply::Cut::reset) {
        // A reset discards what is still on its way.
        std::this_thread::sleep_for(50ms);
        socket_.reset_on_close();
    }
    while (how == Reply::Cut::stall && !stopping_) {
        if (!socket_.receive(received_)) break;
    }
    return false;
}

}  // namespace minictk::test
