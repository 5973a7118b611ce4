#include <algorithm>

#include "base/sha256.hpp"
#include "base/text/text.hpp"
#include "model/catalog/catalog.hpp"
#include "model/formats/pins.hpp"
#include "resolve/components.hpp"
#include "spec/releases.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/places.hpp"

using namespace minictk;
using namespace minictk::test;
using formats::Manifest;

namespace {

Strings labels_of(const std::string& product) {
    Strings labels;
    for (const auto& name : names_in(shared_folder() / "manifests" / product)) {
        labels.push_back(replace_all(replace_all(name, "redistrib_", ""), ".json", ""));
    }
    return labels;
}

Manifest load(const std::string& product, const std::string& label) {
    const auto bytes = file_text(shared_folder() / "manifests" / product / ("redistrib_" + label + ".json"));
    return {{product, spec::release_version(product, label, formats::builtin_pins()), hash::sha256(bytes)},
            bytes,
            label};
}

void check_pin(const Release& release) {
    const auto& pins = formats::builtin_pins();
    const auto pinned = spec::pinned_versions(release.product, pins);
    const bool matches =
        std::any_of(pins.begin(), pins.end(), [&](const auto& pin) { return pin.release == release; });
    CHECK(matches == std::binary_search(pinned.begin(), pinned.end(), release.version));
}

Strings names(const std::vector<Manifest>& manifests, const std::string& platform, const Strings& components,
              bool no_deps = false) {
    Strings result;
    const auto choice = resolve::components(
        {Platform::named(platform), spec::parse({.components = components}, {}).components, no_deps},
        manifests);
    for (const auto& artifact : choice.selection.artifacts) result.push_back(artifact.name);
    return result;
}

}  // namespace

TEST_CASE("every real CUDA manifest matches its pin and resolves on each of its platforms") {
    SKIP_WITHOUT_SHARED();
    REQUIRE(labels_of("cuda").size() > 30);
    for (const auto& label : labels_of("cuda")) {
        CAPTURE(label);
        if (Version::parse(label) < Version::parse("11.4.2")) {
            CHECK_THROWS_WITH(load("cuda", label), contains("before 11.4.2"));
            continue;
        }
        const auto manifest = load("cuda", label);
        check_pin(manifest.release());
        for (const auto& key : manifest.components()) {
            CAPTURE(key);
            CHECK(std::count(catalog().toolkit.begin(), catalog().toolkit.end(), catalog().identity(key)) +
                      std::count(catalog().driver.begin(), catalog().driver.end(), key) ==
                  1);
        }
        REQUIRE(manifest.platforms().size() >= 3);
        for (const auto& platform : manifest.platforms()) {
            CAPTURE(platform);
            const auto mini = names({manifest}, platform, {});
            CHECK(std::count(mini.begin(), mini.end(), "cuda_nvcc") == 1);
            CHECK(mini == names({manifest}, platform, {"mini"}, true));
            const auto all = names({manifest}, platform, {"all"});
            CHECK(std::includes(all.begin(), all.end(), mini.begin(), mini.end()));
            CHECK(std::count(all.begin(), all.end(), "nvidia_driver") == 0);
        }
    }
}

TEST_CASE("dependencies follow each real release's shape") {
    SKIP_WITHOUT_SHARED();
    CHECK(names({load("cuda", "11.8.0")}, "linux-64", {"nvcc"}) ==
          Strings{"cuda_cccl", "cuda_cudart", "cuda_nvcc"});
    CHECK(names({load("cuda", "13.5.0")}, "win-arm64", {"nvcc"}) ==
          Strings{"cccl", "cuda_crt", "cuda_cudart", "cuda_nvcc", "libnvvm"});
    CHECK(names({load("cuda", "11.8.0")}, "linux-64", {"cusolver"}) ==
          Strings{"cuda_cccl", "cuda_cudart", "cuda_nvcc", "cuda_nvrtc", "libcublas", "libcusolver",
                  "libcusparse"});
    CHECK(names({load("cuda", "12.8.1")}, "linux-64", {"cusparse"}) ==
          Strings{"cuda_cccl", "cuda_cudart", "cuda_nvcc", "libcusparse", "libnvjitlink"});
}

TEST_CASE("every real manifest of another product resolves, or says that it has no such build") {
    SKIP_WITHOUT_SHARED();
    const std::vector toolkits{load("cuda", "11.8.0"), load("cuda", "12.9.1"), load("cuda", "13.5.0")};
    for (const auto& product : names_in(shared_folder() / "manifests")) {
        for (const auto& label : product == "cuda" ? Strings() : labels_of(product)) {
            const auto manifest = load(product, label);
            CAPTURE(product, label);
            check_pin(manifest.release());
            int resolved = 0;
            for (const auto& toolkit : toolkits) {
                for (const auto& platform : toolkit.platforms()) {
                    try {
                        const auto picked = resolve::components({Platform::named(platform), {{"cudart"}}},
                                                                {toolkit, manifest})
                                                .selection.artifacts.back();
                        CHECK(picked.release.product == product);
                        CHECK(
                            (picked.variant.empty() ||
                             picked.variant == "cuda" + std::to_string(toolkit.release().version.number(0))));
                        ++resolved;
                    } catch (const Error& error) {
                        CHECK_THAT(error.what(), contains("has no build for"));
                    }
                }
            }
            CHECK(resolved > 0);
        }
    }
}

TEST_CASE("a real release that names no variant is not taken for a CUDA that it cannot serve") {
    SKIP_WITHOUT_SHARED();
    const auto cuda = load("cuda", "13.0.2");
    CHECK_THROWS_WITH(names({cuda, load("cusparselt", "0.7.1")}, "linux-64", {}),
                      contains("came out before"));
    CHECK_THROWS_WITH(names({cuda, load("nccl", "2.32.3-cuda12.9")}, "linux-64", {}),
                      contains("built for CUDA 12.9"));
    CHECK(names({cuda, load("nvpl", "25.5")}, "linux-aarch64", {}).back() == "nvpl_tensor");
}
