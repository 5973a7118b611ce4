#include "support/all.hpp"

namespace minictk::test {
namespace {

/// Holds only the fields that the commands need.
constexpr const char* sparse_manifest = R"({
    "release_label": "13.0.2",
    "cuda_nvcc": {"linux-x86_64": {"relative_path": "nvcc/x86.tar.xz"}, "linux-sbsa": {"relative_path": "nvcc/sbsa.tar.xz"},
                  "linux-aarch64": {"relative_path": "nvcc/tegra.tar.xz"}, "windows-x86_64": {"relative_path": "nvcc/win.zip"}},
    "cuda_crt": {"linux-x86_64": {}, "windows-x86_64": {}},
    "libnvvm": {"linux-x86_64": {}},
    "libnvjitlink": {"linux-x86_64": {}},
    "libcufile": {"linux-x86_64": {}},
    "libcudla": {"linux-sbsa": {}},
    "cccl": {"linux-x86_64": {"relative_path": "cccl/x86.tar.xz"}}
})";

struct Script {
    Script() { put_file(box.work() / "m.json", sparse_manifest); }

    [[nodiscard]] Result filter(const std::string& platform, const std::string& version,
                                const std::string& list) const {
        return box.run({"filter-components", "--host-platform", platform, "--cuda-version", version,
                        "--components", list, "--metadata-path", "m.json"});
    }
    [[nodiscard]] Result field(const std::string& command, const std::string& platform,
                               const std::string& component,
                               const Strings& source = {"--metadata-path", "m.json"}) const {
        return box.run(Strings{command, "--host-platform", platform, "--component", component} + source);
    }

    Sandbox box;
};

void check_prints(const Result& result, const std::string& out, const std::string& err = "") {
    CHECK(result == exits(0));
    CHECK(result.out == out);
    CHECK(result.err == err);
}

void check_fails(const Result& result, const std::string& phrase) {
    CHECK(result == exits(1, {phrase}));
    CHECK(result.err.substr(0, 7) == "ERROR: ");
    CHECK(result.out.empty());
}

}  // namespace

TEST_CASE_METHOD(Script,
                 "filter-components keeps order and repeats, and silently drops what a release cannot have") {
    const std::string list = "libnvvm,,cuda_nvcc,libnvjitlink,cuda_crt,libcufile,cuda_nvcc,";
    check_prints(filter("linux-64", "13.0.2", list),
                 "libnvvm,cuda_nvcc,libnvjitlink,cuda_crt,libcufile,cuda_nvcc\n");
    check_prints(filter("linux-64", "12.9.1", list), "cuda_nvcc,libnvjitlink,libcufile,cuda_nvcc\n");
    check_prints(filter("linux-64", "11.8.0", list), "cuda_nvcc,libcufile,cuda_nvcc\n");
    check_prints(filter("win-64", "13.0.2", "libcufile,cuda_crt"), "cuda_crt\n");
    check_prints(filter("linux-64", "13.3.0", "cuda_cccl"), "cccl\n");
    check_prints(filter("linux-64", "13.0.2", ""), "\n");
}

TEST_CASE_METHOD(Script,
                 "filter-components reports other names as skipped, and knows no groups or short names") {
    for (const std::string name : {"libcudla", "mini", "nvcc", "release_label"}) {
        check_prints(filter("linux-64", "13.0.2", name + ",cuda_nvcc"), "cuda_nvcc\n",
                     "Skipping unsupported CTK component '" + name + "' for host-platform 'linux-64'\n");
    }
    check_fails(filter("osx-64", "13.0.2", "cuda_nvcc"), "unsupported host-platform");
    check_fails(filter("linux-64", "thirteen", "cuda_nvcc"), "invalid cuda-version");
}

TEST_CASE_METHOD(Script, "component-relative-path and component-sha256 print one field") {
    check_prints(field("component-relative-path", "linux-64", "cuda_nvcc"), "nvcc/x86.tar.xz\n");
    check_prints(field("component-relative-path", "linux-aarch64", "cuda_nvcc"), "nvcc/sbsa.tar.xz\n");
    check_prints(field("component-relative-path", "win-64", "cuda_nvcc"), "nvcc/win.zip\n");
    check_fails(field("component-sha256", "linux-64", "cuda_nvcc"), "sha256");
    check_fails(field("component-relative-path", "linux-64", "cuda_crt"), "relative_path");

    put_file(box.work() / "m.json",
             R"({"cuda_nvcc": {"linux-x86_64": {"sha256": ")" + sha256_hex("nvcc") + "\"}}}");
    check_prints(field("component-sha256", "linux-64", "cuda_nvcc"), sha256_hex("nvcc") + "\n");
}

TEST_CASE_METHOD(Script, "the script's commands fail with the phrases that scripts match") {
    const std::string command = GENERATE("component-relative-path", "component-sha256");
    check_fails(field(command, "osx-64", "cuda_nvcc"), "unsupported host-platform");
    check_fails(field(command, "linux-64", "nvcc"), "unknown CTK component");
    check_fails(field(command, "linux-64", "release_label"), "unknown CTK component");
    check_fails(field(command, "linux-64", "libcudla"), "not available");
    check_fails(field(command, "linux-64", "cuda_nvcc", {"--metadata-path", "missing.json"}), "missing.json");

    const Server server(box.work());
    check_fails(field(command, "linux-64", "cuda_nvcc", {"--metadata-url", server.url() + "/m.json"}),
                "https URL");
    check_fails(field(command, "linux-64", "cuda_nvcc", {"--metadata-url", "m.json"}), "https URL");
    // The script finds these two faults after it has parsed its arguments, so they are not exit 2.
    check_fails(field(command, "linux-64", "cuda_nvcc", {}), "exactly one");
    check_fails(field(command, "linux-64", "cuda_nvcc",
                      {"--metadata-path", "m.json", "--metadata-url", server.url()}),
                "exactly one");
    CHECK(server.count() == 0);

    put_file(box.work() / "m.json", "[]");
    check_fails(field(command, "linux-64", "cuda_nvcc"), "must be a JSON object");
    put_file(box.work() / "m.json", "{");
    check_fails(field(command, "linux-64", "cuda_nvcc"), "m.json");
}

TEST_CASE_METHOD(Script, "wrong usage of the script's commands is exit 2") {
    CHECK(box.run({"filter-components", "--host-platform", "linux-64", "--metadata-path", "m.json"}) ==
          exits(2));
    CHECK(box.run({"verify-metadata", "--cuda-version", "13.0.2"}) == exits(2));
    CHECK(box.run({"verify-metadata", "--cuda-version", "13.0.2", "--metadata-path", "m.json",
                   "--metadata-source", "x"}) == exits(2));
}

TEST_CASE_METHOD(Script,
                 "verify-metadata fails on a mismatch or a missing pin, unless the source is custom") {
    const Strings command{"verify-metadata", "--cuda-version", GENERATE("13.0.2", "99.0.0"),
                          "--metadata-path", "m.json"};
    check_fails(box.run(command), sha256_hex(sparse_manifest));
    check_fails(box.run(command + Strings{"--metadata-source", "public"}), command.at(2));

    const auto custom = box.run(command + Strings{"--metadata-source", "custom"});
    CHECK(custom == exits(0));
    CHECK(custom.err.substr(0, 9) == "WARNING: ");
    CHECK(custom.out.empty());
}

TEST_CASE_METHOD(Script, "verify-metadata accepts NVIDIA's manifest") {
    SKIP_WITHOUT_REAL_MANIFEST();
    const auto path = text(folder_with_real_manifest() / "redistrib_13.0.2.json");
    const auto result = box.run({"verify-metadata", "--cuda-version", "13.0.2", "--metadata-path", path});
    CHECK(result == exits(0));
    CHECK(result.out.empty());
    check_fails(box.run({"verify-metadata", "--cuda-version", "13.0.1", "--metadata-path", path}), "13.0.1");
}

}  // namespace minictk::test
