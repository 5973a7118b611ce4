#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

/// CUDA 11, 12 and 13, a cuDNN with variants for 12 and 13, and a cuTENSOR with `lib/11` and `lib/12`.
struct Products : Served {
    Products() {
        for (const auto* version : {"11.8.0", "12.8.1", "13.0.2"}) {
            auto cuda = small_release(version, {key, "linux-ppc64le"});
            cuda.add("cuda_cudart", key);
            box.publish(cuda);
        }
        for (const auto* variant : {"cuda12", "cuda13"}) cudnn.add("cudnn", key, variant);
        cudnn.add("cudnn_samples", key, "cuda13");
        box.publish(cudnn);

        MockRelease cutensor("2.2.0", "cutensor");
        cutensor.release_date = "2025-01-01";
        auto& files = cutensor.add("libcutensor", key).files;
        for (const std::string major : {"11", "11.0", "12"})
            files.file("lib/" + major + "/libcutensor.so.2", major);
        box.publish(cutensor);
    }

    Result with(const std::string& product, const std::string& cuda = "13.0.2",
                const Strings& flags = {}) const {
        return install(request + Strings{"--with", product} + flags, cuda);
    }

    std::string key = "linux-x86_64";
    Strings request{"--host-platform", "linux-64", "-c", "cupti"};
    MockRelease cudnn{"9.14.0", "cudnn"};
};

}  // namespace

TEST_CASE_METHOD(Products, "--with brings the variant for the toolkit and what it needs", "[products]") {
    for (const std::string cuda : {"12.8.1", "13.0.2"}) {
        REQUIRE(with("cudnn=9.14.0", cuda) == exits(0));
        CHECK(box.installed() == Strings{"cuda_cudart", "cuda_cupti", "cuda_nvrtc", "cudnn", "libcublas"});
        CHECK_THAT(file_text(box.prefix() / "include/cudnn.h"), contains("_cuda" + cuda.substr(0, 2)));
    }
    CHECK(lines_with(box.run({"list"}).out, "cudnn 9.14.0") == 1);
    CHECK(box.run({"remove", "cublas"}) == exits(1, {"cudnn"}));

    flip_byte(box.prefix() / "include/cudnn.h");
    server.reset();
    CHECK(box.run(served({"verify", "--repair", "--no-cache"})) == exits(0));
    CHECK(fetched() == Strings{"cudnn"});
    REQUIRE(install(request) == exits(0));
    CHECK(box.installed() == Strings{"cuda_cudart", "cuda_cupti"});
}

TEST_CASE_METHOD(Products, "an added product is for the prefix's CUDA", "[products]") {
    REQUIRE(install(request, "12.8.1") == exits(0));
    REQUIRE(with("cudnn=9.14.0", "13.0.2", {"--mode", "add", "--no-deps"}) == exits(0));
    CHECK_THAT(file_text(box.prefix() / "include/cudnn.h"), contains("_cuda12"));
}

TEST_CASE_METHOD(Products, "libraries kept by CUDA major go where the linker looks", "[products]") {
    for (const std::string cuda : {"11.8.0", "12.8.1"}) {
        REQUIRE(with("cutensor=2.2.0", cuda) == exits(0));
        CHECK(names_in(box.prefix() / "lib64") == Strings{"libcutensor.so.2"});
        CHECK(file_text(box.prefix() / "lib64/libcutensor.so.2") == cuda.substr(0, 2));
    }
}

TEST_CASE_METHOD(Products, "the toolkit's file wins over another product's", "[products]") {
    cudnn.build("cudnn").files.file("include/libcublas.h", "cuDNN's");
    box.publish(cudnn);
    REQUIRE(with("cudnn=9.14.0", "12.8.1") == exits(0, {"libcublas and cudnn"}));
    CHECK_THAT(file_text(box.prefix() / "include/libcublas.h"), contains("libcublas"));
}

TEST_CASE_METHOD(Products, "--with says why a product cannot be had", "[products]") {
    CHECK(with("cudnn=9.14.0", "11.8.0") == exits(2, {"cudnn", "CUDA 11", "12, 13"}));
    CHECK(with("cutensor=2.2.0") == exits(2, {"cutensor", "CUDA 13"}));
    CHECK(install({"--host-platform", "linux-ppc64le", "--with", "cudnn=9.14.0"}) ==
          exits(2, {"cudnn", "linux-ppc64le"}));
    CHECK(with("cudnn") == exits(2, {"PRODUCT=VERSION"}));
    CHECK(with("cudnnn=9.14.0") == exits(2, {"cudnnn", "cudnn'"}));
    CHECK(with("cudnn=9.14.0", "13.0.2", {"--with", "cudnn=9.13.0"}) == exits(2, {"two versions"}));
    CHECK(with("cudnn=9.13.0") == exits(4, {"cudnn/redistrib_9.13.0.json"}));
    CHECK(fetched().empty());
    CHECK(names_in(box.work()).empty());
}

TEST_CASE_METHOD(Products, "a product is under the same trust rules", "[products]") {
    const auto pin = sha256_hex(file_text(box.source() / "redistrib_13.0.2.json"));
    const auto command =
        request + Strings{"--with", "cudnn=9.14.0", "--mirror", server.url(), "--manifest-sha256", pin};
    CHECK(box.install(command) == exits(3, {"cudnn", cudnn.manifest_sha256(), "--pins"}));
    CHECK(fetched().empty());
    put_file(box / "pins.tsv", cudnn.pins());
    CHECK(box.install(command + Strings{"--pins", text(box / "pins.tsv")}) == exits(0));
}

TEST_CASE_METHOD(Products, "a source may have a place for the product's name", "[products]") {
    namespace fs = std::filesystem;
    const auto site = box / "site";
    for (const auto* product : {"cuda", "cudnn"}) fs::create_directories(site / product);
    fs::rename(box.source() / "cudnn", site / "cudnn" / "redist");
    fs::rename(box.source(), site / "cuda" / "redist");
    const Server front(site);
    const auto source = (GENERATE(true, false) ? front.url() : text(site)) + "/{product}/redist";
    REQUIRE(box.install(request + Strings{"--with", "cudnn=9.14.0", "--no-deps", "--base-url", source}) ==
            exits(0));
    CHECK(box.installed() == Strings{"cuda_cupti", "cudnn"});
}

TEST_CASE_METHOD(Products, "a product and its manifest change the cache key", "[products]") {
    const auto cache_key = [&](const Strings& flags) {
        const auto result = box.run(served({"cache-key", "12.8.1", "--no-deps"}) + request + flags);
        REQUIRE(result == exits(0));
        return result.out;
    };
    const Strings one{"--with", "cudnn=9.14.0"};
    const Strings other{"--with", "cutensor=2.2.0"};
    const auto first = cache_key(one);
    CHECK(first != cache_key({}));
    CHECK(first != cache_key(one + other));
    CHECK(cache_key(other + one) == cache_key(one + other));
    CHECK(json(with("cudnn=9.14.0", "12.8.1", {"--no-deps", "--json"})).at("cache_key").string() + "\n" ==
          first);
    cudnn.release_date = "2025-10-10";
    box.publish(cudnn);
    CHECK(first != cache_key(one));
}

TEST_CASE_METHOD(Products, "a pattern takes the newest release that has a build for the toolkit",
                 "[products]") {
    MockRelease older("9.10.2", "cudnn");
    older.add("cudnn", key, "cuda11");
    box.publish(older);
    REQUIRE(with("cudnn=9.x", "11.8.0") == exits(0, {"9.10.2"}));
    CHECK(file_text(box.prefix() / "include/cudnn.h") == older.build("cudnn").header());
    REQUIRE(with("cudnn=9.x", "13.0.2") == exits(0, {"warning", "9.14.0", "does not have 9.28.1"}));
    CHECK(with("cudnn=9.14", "11.8.0") == exits(2, {"CUDA 11"}));
}

TEST_CASE_METHOD(Products, "only 'not found' makes a pattern take an older release", "[products]") {
    CHECK(install(request, "12.x") == exits(0, {"warning", "12.8.1", "does not have"}));
    put_file(box.source() / "redistrib_12.9.0.json", "<html>Sign in</html>");
    CHECK(install(request, "12.x") == exits(4, {"12.9.0", "HTML"}));
    CHECK(install(request, "12.7.x") == exits(2));
}

TEST_CASE_METHOD(Products, "NCCL's release follows the toolkit's major", "[products]") {
    for (const std::string version : {"2.32.6-cuda12.9", "2.32.6-cuda13.5"}) {
        MockRelease nccl(version, "nccl");
        nccl.add("nccl", key);
        box.publish(nccl);
    }
    for (const std::string cuda : {"12.8.1", "13.0.2"}) {
        REQUIRE(with("nccl=2.32", cuda) == exits(0));
        CHECK_THAT(file_text(box.prefix() / "include/nccl.h"), contains("2.32.6-cuda" + cuda.substr(0, 2)));
    }
}

}  // namespace minictk::test
