#include "support/guard.hpp"

#include "support/catch.hpp"

namespace minictk::test {

// These call the guard alone: no program starts.
TEST_CASE("the tests cannot start a command that would fetch from the default server") {
    for (const auto& command : std::vector<Strings>{{"install", "13.0.2"},
                                                    {"--quiet", "cache-key", "13.0.2"},
                                                    {"pins", "check"},
                                                    {"env"},
                                                    {"run", "--", "true"},
                                                    {"verify", "--repair"},
                                                    {"install", "13.0.2", "--base-url", ""},
                                                    {"install", "13.0.2", "--mirror="}}) {
        CAPTURE(command);
        CHECK_THROWS_WITH(require_local(command, {}), contains("name a source"));
    }
    CHECK_NOTHROW(require_local({"install", "13.0.2", "--offline"}, {}));
    CHECK_NOTHROW(require_local({"install", "13.0.2"}, {{"MINICTK_MIRROR", "folder"}}));
    CHECK_NOTHROW(require_local({"verify"}, {}));
}

TEST_CASE("the tests cannot name a host other than loopback") {
    for (const std::string url :
         {"https://host.invalid", "http://127.0.0.1@host.invalid/", "http://127.0.0.1.invalid"}) {
        CHECK_THROWS_WITH(require_local({"install", "13.0.2", "--mirror=" + url}, {}), contains(url));
        CHECK_THROWS_WITH(require_local({"list"}, {{"MINICTK_BASE_URL", url}}), contains(url));
    }
    CHECK_NOTHROW(require_local({"install", "13.0.2", "--mirror", "http://me:secret@127.0.0.1:80/cuda"}, {}));
    CHECK_NOTHROW(require_local({"install", "13.0.2", "--mirror", "file:///srv/cuda"}, {}));
}

}  // namespace minictk::test
