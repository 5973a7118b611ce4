#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

struct TwoMajors : Served {
    TwoMajors() {
        for (const auto* version : {"12.8.1", "13.0.2"}) box.publish(MockRelease::toolkit(version));
        MockRelease cudnn("9.14.0", "cudnn");
        for (const auto* variant : {"cuda12", "cuda13"}) cudnn.add("cudnn", native_key(), variant);
        box.publish(cudnn);
    }

    Result add(const Strings& flags) const { return install(Strings{"--mode", "add"} + flags, "13.0.2"); }
    [[nodiscard]] std::string version() const {
        const auto file = JsonView::parse(file_text(box.prefix() / "version.json"), "version.json", "");
        auto stated = file.at("cuda").at("version").string();
        CHECK(json(box.run({"list", "--json"})).at("version").string() == stated);
        return stated;
    }
    [[nodiscard]] std::string cudnn() const { return file_text(box.prefix() / "include/cudnn.h"); }

    Strings with_cudnn{"--with", "cudnn=9.14.0"};
};

}  // namespace

TEST_CASE_METHOD(TwoMajors, "the toolkit's version is its nvcc's, else its cudart's, and a product follows",
                 "[products]") {
    REQUIRE(install({}, "12.8.1") == exits(0));
    SECTION("a new nvcc") {
        const auto result = add(with_cudnn);
        CHECK(result == exits(0));
        CHECK_THAT(result.err, !contains("mixes"));
        CHECK(version() == "13.0.2");
        CHECK_THAT(cudnn(), contains("_cuda13"));
    }
    SECTION("a new cudart under the old nvcc, which is then removed") {
        CHECK(add({"-c", "cudart"}) ==
              exits(0, {"mixes CUDA 12", "cuda_nvcc", "and CUDA 13", "cuda_cudart"}));
        CHECK(version() == "12.8.1");
        REQUIRE(box.run({"remove", "nvcc"}) == exits(0));
        CHECK(version() == "13.0.2");
    }
    SECTION("a new library") {
        CHECK(add(with_cudnn + Strings{"-c", "cublas"}) == exits(0, {"mixes", "libcublas"}));
        CHECK(version() == "12.8.1");
        CHECK_THAT(cudnn(), contains("_cuda12"));
    }
    SECTION("the newest sanitizer") {
        CHECK(lines_with(add({"-c", "sanitizer"}).err, "warning:") == 1);  // about the made-up manifest
        CHECK(version() == "12.8.1");
    }
}

TEST_CASE_METHOD(TwoMajors, "a product for another major than the toolkit's is refused", "[products]") {
    REQUIRE(install(with_cudnn + Strings{"-c", "nvcc"}, "12.8.1") == exits(0));
    REQUIRE(box.run(served({"lock", "13.0.2", "-c", "cudnn", "--no-deps"}) + with_cudnn) == exits(0));
    const auto before = snapshot(box.prefix());
    CHECK(box.run(served({"install", "--lock", "minictk.lock", "--mode", "add"})) ==
          exits(2, {"cudnn", "built for CUDA 13", "12.8.1"}));
    CHECK(add({"-c", "nvcc"}) == exits(2, {"cudnn", "built for CUDA 12", "--with"}));
    CHECK(snapshot(box.prefix()) == before);

    CHECK(add(with_cudnn + Strings{"-c", "nvcc"}) == exits(0));
    CHECK_THAT(cudnn(), contains("_cuda13"));
}

}  // namespace minictk::test
