#include "cli/safety/workspace.hpp"

namespace minictk::test {
namespace {

/// A cache that root has filled, and a user who cannot write to it. Call `fill` first.
struct SiteCache : Workspace {
    void fill() {
        write("a", {"nvfatbin"}, shared);
        ready = json(run("work", cached_env)).at("CUDA_PATH").string();
        user = ordinary_user(box);
        give_to(0, box.cache());
        server.reset();
    }

    const Strings cached_env{"env", "--cuda", "13.0.2", "-c", "nvfatbin", "--json"};
    const Path users_cache = box.home() / ".cache/minictk";
    /// The toolkit that root made with `cached_env`.
    Path ready;
    Launch user;
};

}  // namespace

TEST_CASE_METHOD(SiteCache,
                 "a cache that the user cannot write to is read, and the toolkit goes to the user's own",
                 "[safety]") {
    SKIP_WITHOUT_ROOT();
    fill();
    // Two users may both write to the top folder, while its subfolders belong to the user who came first.
    const bool is_top_writable = GENERATE(false, true);
    CAPTURE(is_top_writable);
    if (is_top_writable) fs::permissions(box.cache(), fs::perms::all);

    const auto root = toolkit("a", user);
    CHECK(is_below(root, users_cache));
    CHECK(box.installed(root) == Strings{"libnvfatbin"});
    CHECK(fetched().empty());
    CHECK(run("a", {"verify"}, user) == exits(0));

    REQUIRE(run("a", {"add", "nvrtc"}, user) == exits(0));
    CHECK(fetched() == Strings{"cuda_nvrtc"});
    CHECK(toolkit("a", user) == root);
    const auto other = run("work", {"env", "--cuda", "13.0.2", "-c", "nvfatbin,nvrtc", "--json"}, user);
    CHECK(is_below(json(other).at("CUDA_PATH").string(), users_cache));
    CHECK(fetched().empty());
}

TEST_CASE_METHOD(SiteCache, "with no writable cache, a shared project keeps its toolkit in its own folder",
                 "[safety]") {
    SKIP_WITHOUT_ROOT();
    fill();
    give_to(0, box.home());
    const auto root = toolkit("a", user);
    CHECK(is_below(root, box / "a/.minictk/cache"));
    CHECK(box.installed(root) == Strings{"libnvfatbin"});
    CHECK(fetched().empty());
}

TEST_CASE_METHOD(SiteCache, "with no writable cache, --cuda fails and names MINICTK_CACHE_DIR", "[safety]") {
    SKIP_WITHOUT_ROOT();
    fill();
    give_to(0, box.home());
    CHECK(run("work", {"run", "--cuda", "12.8.1", "-c", "nvfatbin", "--", "true"}, user) ==
          exits(1, {"hint:", "MINICTK_CACHE_DIR"}));
}

TEST_CASE_METHOD(SiteCache, "a ready toolkit in a read-only cache is used where it is", "[safety]") {
    SKIP_WITHOUT_ROOT();
    fill();
    CHECK(json(run("work", cached_env, user)).at("CUDA_PATH").string() == text(ready));
    CHECK(
        run("work", {"run", "--cuda", "13.0.2", "-c", "nvfatbin", "--", "printenv", "CUDA_PATH"}, user).out ==
        text(ready) + "\n");
    CHECK(fetched().empty());
    CHECK(names_in(users_cache / "toolkits-v1").empty());
}

TEST_CASE_METHOD(Workspace, "cache clean removes what it can before it fails", "[safety]") {
    SKIP_WITHOUT_ROOT();
    write("a", {"nvfatbin"}, shared);
    const auto user = ordinary_user(box);
    toolkit("a", user);
    const std::string blocked = GENERATE("packed", "store");
    give_to(0, box.cache() / (blocked == "packed" ? "packed-v2" : "store-v1"));
    CHECK(box.run({"cache", "clean"}, user) == exits(1));
    const auto info = json(box.run({"cache", "info", "--json"}));
    for (const std::string kind : {"packed", "manifests", "store", "toolkits"}) {
        CAPTURE(blocked, kind);
        CHECK(info.at(kind).at("entries").count() == (kind == blocked ? 1U : 0U));
    }
}

TEST_CASE_METHOD(Workspace, "git ignores a cache that lies in a checkout", "[safety]") {
    write("a", {"nvfatbin"}, GENERATE(own_copy, shared));
    const auto cache = box / "a/.cache/minictk";
    toolkit("a", {.env = {{"MINICTK_CACHE_DIR", text(cache)}}});
    REQUIRE(present(cache / ".gitignore"));
    CHECK(is_among("*", split(file_text(cache / ".gitignore"), "\n")));
}

}  // namespace minictk::test
