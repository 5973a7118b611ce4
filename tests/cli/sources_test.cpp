#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "support/all.hpp"
#include "support/download.hpp"

namespace minictk::test {
namespace {

constexpr const char* password = "hunter2";
constexpr const char* login = "builder:hunter2";

void redirect_all(Server& from, const std::string& to) {
    from.decide("", [to](const HttpRequest& request) { return Reply::redirect(to + request.path); });
}

/// Looks at the output, and at the name and content of every file that the program could have written.
void check_secret_kept(const Sandbox& box, const Result& result) {
    std::string all = result.out + result.err;
    for (const auto& path :
         snapshot(box.root()).without("source").without("home/.netrc").without("home/_netrc").files()) {
        all += path + (sys::status(box / path).is_file() ? file_text(box / path) : "");
    }
    INFO(result);
    CHECK(all.find(password) == std::string::npos);
    CHECK(all.find(basic_authorization(login).substr(6)) == std::string::npos);
}

}  // namespace

TEST_CASE_METHOD(Download, "a source is a URL or a folder, with or without a final slash") {
    std::filesystem::rename(box.source(), box.work() / "my mirror");
    const Server parent(box.work());
    const auto folder = replace_all(text(box.work()), "\\", "/");
    const auto file_url = (folder.starts_with('/') ? "file://" : "file:///") + folder + "/my%20mirror";
    for (const auto& source :
         Strings{"my mirror", folder + "/my mirror/", file_url, parent.url() + "/my%20mirror/"}) {
        std::filesystem::remove_all(box.prefix());
        CHECK(install(mirrors({source})) == exits(0));
        CHECK(arrived());
    }
    CHECK(parent.requests().back().target == "/my%20mirror" + archive_path);
    CHECK(install({"--base-url", "no such folder"}) == exits(4, {"no such folder"}));
}

TEST_CASE_METHOD(Download, "mirrors are tried in order") {
    Server second(box.source());
    const auto flags = mirrors({server.url(), second.url()}) + Strings{"--retries", "0"};
    SECTION("the second is left alone while the first works") {
        CHECK(install(flags) == exits(0));
        CHECK(second.count() == 0);
    }
    SECTION("the second makes up for any fault of the first") {
        const auto wrong_bytes = noise(archive_size, 2);
        const auto fault = GENERATE_COPY(Reply{.status = 404}, Reply{.status = 403}, Reply{.status = 503},
                                         Reply{.body = "short"}, Reply{.body = wrong_bytes});
        const std::string part = GENERATE("redistrib", "archive");
        server.always(part, fault);
        CHECK(install(flags) == exits(0, {server.url()}));
        CHECK(second.count(part) == 1);
    }
    SECTION("the second goes on from the byte that the first reached") {
        server.always("archive", {.status = 503});
        server.script("archive", {Reply::close_after(5000)});
        CHECK(install(flags) == exits(0));
        CHECK(second.requests("archive").at(0).offset() == 5000);
    }
    SECTION("the second is not blamed for bad bytes from the first") {
        server.always("archive", {.status = 503});
        server.script("archive", {{.body = noise(archive_size, 2), .cut = Reply::Cut::close, .after = 5000}});
        CHECK(install(flags) == exits(0));
    }
    CHECK(arrived());
}

TEST_CASE_METHOD(Download, "when every mirror fails, the error tells of each") {
    Server second(box.source());
    server.always("archive", {.status = 503});
    second.always("archive", {.status = 404});
    CHECK(install(mirrors({server.url(), second.url()}) + Strings{"--retries", "0"}) ==
          exits(4, {server.url() + archive_path, "503", second.url() + archive_path, "404"}));
}

TEST_CASE_METHOD(Download, "redirects of each kind are followed") {
    const int status = GENERATE(301, 302, 303, 307, 308);
    server.decide("/old/", [&](const HttpRequest& request) {
        return Reply{.status = status, .headers = {"Location: " + request.path.substr(4)}, .body = "Moved"};
    });
    CHECK(install({"--base-url", server.url() + "/old"}) == exits(0));
    CHECK(arrived());
}

TEST_CASE_METHOD(Download, "a transfer resumes across a redirect to another host") {
    Server front(box.source());
    redirect_all(front, "http://localhost:" + std::to_string(server.port()));
    server.script("archive", {Reply::close_after(5000)});
    CHECK(install({"--base-url", front.url()}) == exits(0));
    CHECK(arrived());
    CHECK(offsets() == std::vector<std::uint64_t>{0, 5000});
}

TEST_CASE_METHOD(Download, "an error after a redirect shows the final URL, without its signature") {
    const Server regional(box.work());
    server.always("archive", Reply::redirect(regional.url() + "/regional/file?signature=" + password));
    const auto result = install({"--verbose"});
    CHECK(result == exits(4, {"404", server.url() + archive_path, regional.url() + "/regional/file"}));
    CHECK_THAT(regional.requests().at(0).target, contains(password));
    check_secret_kept(box, result);
}

TEST_CASE_METHOD(Download, "a redirect cannot lead to a local file") {
    server.always("archive", Reply::redirect("file:///" + text(box.source().relative_path()) + archive_path));
    CHECK(install({"--retries", "0"}) == exits(4, {"redirect"}));
    CHECK_FALSE(arrived());
}

TEST_CASE_METHOD(Download, "credentials in the URL are sent, and are never shown or stored") {
    server.require_credentials(login);
    CHECK(install() == exits(4, {"401", "--netrc"}));
    CHECK(install({"--base-url", server.url("builder:wrong")}) == exits(4, {"401"}));

    const bool is_mirror = GENERATE(false, true);
    const auto source = is_mirror ? mirrors({server.url(login)}) : Strings{"--base-url", server.url(login)};
    server.script("archive",
                  {{.status = 404}, {.body = "short"}, {.body = "short"}, Reply::close_after(5000)});
    for (const int code : {4, 3, 0}) {
        const auto result = box.install(source + Strings{"--verbose", "--json"});
        CHECK(result == exits(code, {"127.0.0.1"}));
        check_secret_kept(box, result);
    }
    CHECK(arrived());
}

TEST_CASE_METHOD(Download, "credentials stay out of errors about the command line") {
    const auto url = server.url(login);
    for (const auto& flags :
         std::vector<Strings>{{"--base-url", "ftp" + url.substr(4)},
                              {"--base-url", url + "port"},
                              {"--miror", url},
                              {"--miror=" + url},
                              {"--base-url", std::string("127.0.0.1:9/x?sig=") + password},
                              {"--base-url", url.substr(7)},
                              {"--pins", url + "/pins.tsv"},
                              {"--lock", url.substr(7)},
                              {"-c", url},
                              {"--with", url},
                              {"--jobs", url},
                              {url}}) {
        const auto result = install(flags);
        CHECK(result == exits(2));
        check_secret_kept(box, result);
    }
}

TEST_CASE_METHOD(Download, "credentials stay out of errors about a list of mirrors or a proxy") {
    const std::string secret = password;
    for (const auto& [name, value] : std::vector<std::pair<std::string, std::string>>{
             {"MINICTK_MIRROR", server.url() + "/x?sig=a," + secret},
             {"MINICTK_MIRROR", server.url() + "/x?sig=a " + secret},
             {"http_proxy", "gopher" + server.url(login).substr(4)},
             {"http_proxy", server.url(login) + "port"}}) {
        const auto result =
            box.install({"--base-url", server.url(), "--retries", "0", "-v"}, {.env = {{name, value}}});
        CHECK(result == exits(value.find(' ') == std::string::npos ? 4 : 2));
        check_secret_kept(box, result);
    }
}

TEST_CASE_METHOD(Download, "MINICTK_MIRROR wins over --base-url, with a warning that names it") {
    const Launch launch{.env = {{"MINICTK_MIRROR", server.url(login)}}};
    const auto result = install({"--base-url", "elsewhere", "--manifest-sha256", manifest_sha256}, launch);
    CHECK(result == exits(0, {"warning: MINICTK_MIRROR", server.url()}));
    check_secret_kept(box, result);
    CHECK_THAT(install(mirrors({server.url()}) + Strings{"--base-url", "elsewhere"}, launch).err,
               !contains("MINICTK_MIRROR"));
}

TEST_CASE_METHOD(Download, "pins check goes on after a 403") {
    put_file(box / "pins.tsv", "cuda 13.0.1 " + manifest_sha256 + "\ncuda 13.0.2 " + manifest_sha256);
    server.always("13.0.1", {.status = 403});
    const auto result =
        box.run({"pins", "check", "--pins", text(box / "pins.tsv"), "--mirror", server.url()});
    CHECK(result == exits(0, {"403", "S3"}));
    CHECK_THAT(result.out, contains("1 match, 0 differ, 1 absent"));
}

TEST_CASE_METHOD(Download, "credentials in the URL may be percent-encoded") {
    server.require_credentials("me@corp:p/w:1%");
    CHECK(install({"--base-url", server.url("me%40corp:p%2Fw%3A1%25")}) == exits(0));
}

TEST_CASE_METHOD(Download, "netrc is read only when asked for") {
    server.require_credentials(login);
    for (const auto* name : {".netrc", "_netrc"})
        put_file(box.home() / name, "machine 127.0.0.1 login builder password hunter2\n");
    CHECK(install() == exits(4, {"401"}));
    const auto result = box.install({"--base-url", server.url(), "--netrc", "--verbose"});
    CHECK(result == exits(0));
    check_secret_kept(box, result);
}

TEST_CASE_METHOD(Download, "credentials follow a redirect on their own server only") {
    Server front(box.source());
    front.require_credentials(login);
    const auto other_host = "http://localhost:" + std::to_string(server.port());
    Strings flags{"--base-url", front.url(login) + "/old"};
    SECTION("another host") {
        redirect_all(front, other_host);
    }
    SECTION("another port") {
        redirect_all(front, server.url());
    }
    SECTION("another host, with netrc") {
        redirect_all(front, other_host);
        for (const auto* name : {".netrc", "_netrc"})
            put_file(box.home() / name, "machine 127.0.0.1 login builder password hunter2\n");
        flags = {"--base-url", front.url() + "/old", "--netrc"};
    }
    front.decide("/old/", [](const HttpRequest& request) { return Reply::redirect(request.path.substr(4)); });

    CHECK(install(flags) == exits(0));
    CHECK(server.count() == 2);
    for (const auto& request : server.requests()) CHECK(request.header("authorization").empty());
}

}  // namespace minictk::test
