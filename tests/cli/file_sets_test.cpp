#include <set>

#include "base/sys/folder.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

struct FileSets : Served {
    FileSets() {
        auto release = MockRelease::toolkit("13.0.2", {"linux-x86_64"});
        auto& files = release.build("libcublas").files;
        for (const auto* path : {"lib/libcublas.so.13", "lib/libcublas_static.a", "lib/stubs/libcublas.so",
                                 "lib/libculibos.a", "samples/a/libdemo.so", "doc/index.html"})
            files.file(path);
        box.publish(release);
    }

    [[nodiscard]] bool has(std::string_view path) const { return present(box.prefix() / path); }

    Strings host{"--host-platform", "linux-64"};
    Strings cublas = host + Strings{"-c", "cublas"};
};

}  // namespace

TEST_CASE_METHOD(FileSets,
                 "--files build drops samples, documents and static twins, but not those linked by default") {
    REQUIRE(install(cublas) == exits(0));
    REQUIRE(install(cublas + Strings{"--files", "build"}) == exits(0));
    CHECK_FALSE((has("lib64/libcublas_static.a") || has("samples") || has("doc")));
    for (const auto* path : {"include/libcublas.h", "lib64/libcublas.so.13", "lib64/stubs/libcublas.so",
                             "lib64/libcudart_static.a", "lib64/libculibos.a"})
        CHECK(has(path));
    CHECK_THAT(box.run({"list"}).out, contains("libcublas (only build files)"));
    REQUIRE(install(cublas) == exits(0));
    CHECK(has("lib64/libcublas_static.a"));
}

TEST_CASE_METHOD(FileSets, "--files runtime has shared libraries and licences, and fetches nothing else") {
    REQUIRE(install(cublas + Strings{"--files", "runtime"}) == exits(0));
    CHECK(fetched() == Strings{"cuda_nvrtc", "libcublas"});
    CHECK(snapshot(box.prefix()).without(".minictk").without("lib").without("targets").files() ==
          Strings{"LICENSE", "lib64/libcublas.so.13", "licenses/cuda_nvrtc/LICENSE",
                  "licenses/libcublas/LICENSE", "version.json"});
    const auto doctor = box.run({"doctor"}, {.env = {{"PATH", text(box / "nowhere")}}});
    CHECK(doctor == exits(0));
    CHECK_THAT(doctor.out, !contains(" nvcc"));

    REQUIRE(install(host + Strings{"-c", "nvcc,cusolver,sanitizer", "--files", "runtime", "--no-cache"}) ==
            exits(0));
    CHECK(fetched() == Strings{"cuda_cudart", "libcusolver", "libcusparse", "libnvjitlink"});
    CHECK(install(host + Strings{"-c", "cccl", "--files", "runtime"}) == exits(2, {"needed at run time"}));
    CHECK(install({"--files", "small"}) == exits(2, {"small", "runtime"}));
}

TEST_CASE("the cache keeps what --files leaves out in parts of their own, unless it is trimmed") {
    Served served;
    const auto& box = served.box;
    auto release = small_release("13.0.2", {"linux-x86_64"});
    release.build("libcublas").files.file("lib/libcublas_static.a", noise(200'000));
    served.box.publish(release);
    const auto install = [&](const Strings& flags) {
        REQUIRE(sys::remove_tree(box.prefix()));
        return served.install(Strings{"-c", "cublas", "--host-platform", "linux-64"} + flags);
    };
    const auto cached_bytes = [&] {
        return json(box.run({"cache", "info", "--json"})).at("packed").at("size").count();
    };
    const Strings build{"--files", "build"};

    REQUIRE(install(build + Strings{"--cache-form", "trimmed"}) == exits(0));
    CHECK(cached_bytes() < 10'000);
    CHECK(install(build + Strings{"--offline"}) == exits(0));
    CHECK(install({"--offline"}) == exits(4, {"libcublas is not in the cache"}));
    REQUIRE(install({}) == exits(0));
    CHECK(cached_bytes() > 200'000);

    REQUIRE(sys::remove_tree(box.cache()));
    REQUIRE(install(build) == exits(0));
    CHECK(install({"--offline"}) == exits(0));
    const auto entry = box.cache() / "packed-v2" / sha256_hex(release.build("libcublas").bytes());
    for (const auto& name : names_in(entry)) {
        if (sys::status(entry / name).size > 200'000) flip_byte(entry / name);
    }
    CHECK(install(build + Strings{"--offline"}) == exits(0));
    CHECK(install({"--offline"}) == exits(4, {"damaged"}));
}

TEST_CASE_METHOD(FileSets, "--files other than all changes the cache key") {
    const auto key = [&](const Strings& flags) {
        return box.run(served({"cache-key", "13.0.2"}) + cublas + flags).out;
    };
    CHECK(key({"--files", "all"}) == key({}));
    CHECK(std::set{key({}), key({"--files", "build"}), key({"--files", "runtime"})}.size() == 3);
}

TEST_CASE_METHOD(FileSets, "a build's dependency that has only its runtime files gets the rest") {
    REQUIRE(install(host + Strings{"-c", "cudart", "--files", "runtime"}) == exits(0));
    REQUIRE(install(cublas + Strings{"--mode", "add"}) == exits(0));
    CHECK(has("include/cuda_cudart.h"));
}

TEST_CASE_METHOD(FileSets, "a lock file records --files and --exclude, and takes more of --exclude") {
    REQUIRE(box.run(served(Strings{"lock", "13.0.2", "--files", "build", "--exclude", "lib/stubs"} +
                           cublas)) == exits(0));
    const auto locked = served({"install", "--lock", "minictk.lock"}) + host;
    REQUIRE(box.run(locked + Strings{"--exclude", "*culibos*"}) == exits(0));
    CHECK_FALSE((has("lib64/stubs") || has("lib64/libculibos.a") || has("lib64/libcublas_static.a")));
    CHECK(box.run(locked + Strings{"--files", "all"}) == exits(2, {"locks the set of files 'build'"}));

    const auto whole = snapshot(box.prefix());
    flip_byte(box.prefix() / "lib64/libcublas.so.13");
    REQUIRE(box.run(served({"verify", "--repair"})) == exits(0));
    CHECK(snapshot(box.prefix()) == whole);
}

}  // namespace minictk::test
