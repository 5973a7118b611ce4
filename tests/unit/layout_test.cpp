#include <algorithm>
#include <random>

#include "base/sha256.hpp"
#include "base/text/text.hpp"
#include "install/layout/merge.hpp"
#include "install/layout/placement.hpp"
#include "minictk/error.hpp"
#include "model/formats/documents.hpp"
#include "support/catch.hpp"
#include "unit/tree_rules.hpp"

using namespace minictk;

namespace {

std::string placed(const std::string& platform, std::uint64_t cuda_major, const std::string& path) {
    const layout::Placement placement(Platform::named(platform), {.name = "part", .cuda_major = cuda_major},
                                      {});
    return placement.place({RelativePath(path)}).value_or(RelativePath("left out")).str();
}

InstalledComponent random_component(const std::string& name, std::mt19937& random) {
    const auto path_of = [&](const std::vector<std::string>& names) {
        std::vector<std::string> steps(1 + random() % 3);
        for (auto& step : steps) step = names[random() % names.size()];
        return join(steps, "/");
    };
    InstalledComponent component{{.name = name}};
    for (int i = 0; i < 3; ++i) {
        Entry entry{RelativePath(path_of({"a", "b", "c", "A", "lib64"})),
                    static_cast<Entry::Type>(random() % 3)};
        if (entry.is_link()) entry.target = path_of({"a", "b", "lib", "..", "..", "."});
        if (entry.is_file()) entry.sha256 = hash::sha256(std::to_string(random() % 2));
        component.files.push_back({entry, entry.path});
    }
    return component;
}

}  // namespace

TEST_CASE("globs match whole paths and the folders above them") {
    const auto matches = [](const char* pattern, const char* path) { return glob_matches(pattern, path); };
    CHECK(matches("*_static.a", "lib64/libcudart_static.a"));
    CHECK(matches("./include/cccl/", "include/cccl/cub/cub.cuh"));
    CHECK(matches("bin/nv[a-d]?", "bin/nvcc"));
    CHECK(matches("?.h", "\xC3\xA9.h"));
    CHECK_FALSE(matches("bin/nv[!a-d]?", "bin/nvcc"));
    CHECK_FALSE(matches("include/cc", "include/cccl/x"));
    CHECK_FALSE(matches("*.a", "lib64/x.a.so"));
}

TEST_CASE("libraries go where the linker looks") {
    CHECK(placed("linux-64", 0, "lib/stubs/libcuda.so") == "lib64/stubs/libcuda.so");
    CHECK(placed("linux-64", 0, "nvvm/lib/x") == "nvvm/lib/x");
    CHECK(placed("linux-64", 12, "lib/12/libx.so") == "lib64/libx.so");
    CHECK(placed("linux-64", 12, "lib/11/libx.so") == "left out");
    CHECK(placed("linux-64", 11, "lib/11.0/libx.so") == "left out");
    CHECK(placed("win-64", 0, "lib/x64/x.lib") == "lib/x64/x.lib");
    CHECK(placed("win-64", 12, "lib/12/x.lib") == "lib/x64/x.lib");
    CHECK(placed("win-64", 12, "lib/12/x.dll") == "bin/x.dll");
}

TEST_CASE("an exclusion may name the library folder by its link, however the path starts") {
    for (const char* pattern : {"lib/x", "/lib/x", "./lib/x", ".//lib/./x/", "lib", "/lib64/x"}) {
        CAPTURE(pattern);
        const layout::Placement placement(Platform::named("linux-64"), {.name = "part"}, {pattern});
        CHECK_FALSE(placement.place({RelativePath("lib/x")}).has_value());
        CHECK(placement.place({RelativePath("library/x")}).has_value());
    }
}

TEST_CASE("a pkg-config file finds the prefix from its own place, and links") {
    const auto relocated = [](const std::string& text, const char* path) {
        auto once = layout::relocate_pkg_config(text, RelativePath(path), {});
        CHECK(layout::relocate_pkg_config(once, RelativePath(path), {}) == once);
        return once;
    };
    CHECK(relocated("cudaroot=/usr/local/cuda-13.0\nlibdir=${cudaroot}/targets/sbsa-linux/lib\n"
                    "includedir=${cudaroot}/targets/sbsa-linux/include\nLibs: -L${libdir} -lcudart\n",
                    "pkg-config/x.pc") ==
          "cudaroot=${pcfiledir}/..\nlibdir=${cudaroot}/lib64\nincludedir=${cudaroot}/include\nLibs: "
          "-L${libdir} -lcudart\n");
    CHECK(relocated("prefix=/usr/local\nexec_prefix=${prefix}\nLibs: -lnvjitlink -lcuda",
                    "lib64/pkgconfig/x.pc") ==
          "prefix=${pcfiledir}/../..\nexec_prefix=${prefix}\nLibs: -lnvJitLink -L${libdir}/stubs -lcuda");
}

TEST_CASE("property: a merged tree is sound, and the same in any order") {
    std::mt19937 random(2);
    int merged = 0;
    for (int round = 0; round < 3000; ++round) {
        CAPTURE(round);
        const layout::MergeRules rules{round % 4 == 0};
        Receipt receipt;
        for (const char* name : {"x", "y", "z"}) receipt.components.push_back(random_component(name, random));
        auto reversed = receipt;
        std::reverse(reversed.components.begin(), reversed.components.end());
        try {
            receipt.components = layout::merge(receipt.components, rules).components;
        } catch (const Error& error) {
            REQUIRE(error.kind() == ErrorKind::check);
            continue;
        }
        ++merged;
        CAPTURE(formats::write_receipt(receipt), test::broken_rule(receipt, rules.windows));
        REQUIRE(test::broken_rule(receipt, rules.windows).empty());
        reversed.components = layout::merge(reversed.components, rules).components;
        REQUIRE((reversed == receipt));
    }
    CHECK(merged > 500);
}
