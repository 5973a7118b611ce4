#include "support/release.hpp"

#include <fmt/format.h>

#include "base/sys/machine.hpp"
#include "base/text/text.hpp"

namespace minictk::test {
namespace {

// The manifest is written by hand, so that no test depends on the JSON writer under test.
using Members = std::map<std::string, std::string>;

std::string string(std::string_view text) {
    std::string result = "\"";
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        result += code < 0x20 || letter == '"' || letter == '\\' ? fmt::format("\\u{:04x}", code)
                                                                 : std::string(1, letter);
    }
    return result + '"';
}

std::string object(const Members& members) {
    Strings lines;
    for (const auto& [key, value] : members) lines.push_back(fmt::format("\n{}: {}", string(key), value));
    return "{" + replace_all(join(lines, ","), "\n", "\n    ") + "\n}";
}

std::string archive_record(const Build& build) {
    const auto bytes = build.bytes();
    return object({{"relative_path", string(build.claimed_path.value_or(build.path()))},
                   {"sha256", string(build.claimed_sha256.value_or(sha256_hex(bytes)))},
                   {"size", string(std::to_string(build.claimed_size.value_or(bytes.size())))}});
}

std::string component_record(const std::vector<const Build*>& builds) {
    const auto& first = *builds.front();
    Members members{{"name", string("Mock " + first.component)},
                    {"license", string("CUDA Toolkit")},
                    {"license_path", string(first.component + "/LICENSE.txt")},
                    {"version", string(first.version)}};
    std::map<std::string, Members> variants;
    for (const auto* build : builds) {
        (build->variant.empty() ? members[build->key] : variants[build->key][build->variant]) =
            archive_record(*build);
    }
    for (const auto& [key, records] : variants) {
        members[key] = object(records);
        Strings majors;
        for (const auto& [variant, record] : records) majors.push_back(string(variant.substr(4)));
        members["cuda_variant"] = "[" + join(majors, ", ") + "]";
    }
    return object(members);
}

std::string_view extension(Format format) {
    if (format == Format::tar_xz) return "tar.xz";
    return format == Format::tar || format == Format::pax ? "tar" : "zip";
}

std::string stem(const Build& build) {
    return fmt::format("{}-{}-{}{}{}-archive", build.component, build.key, build.version,
                       build.variant.empty() ? "" : "_", build.variant);
}

void add_linux_runtime(Archive& files, const std::string& version) {
    const auto parts = split(version, ".");
    const auto series = parts.at(0) + "." + parts.at(1);
    files.file("lib/libcudart.so." + version, "shared runtime " + version, 0755)
        .link("lib/libcudart.so." + parts.at(0), "libcudart.so." + version)
        .link("lib/libcudart.so", "libcudart.so." + parts.at(0))
        .file("lib/libcudart_static.a", "static runtime " + version)
        .file(fmt::format("pkg-config/cudart-{}.pc", series),
              fmt::format("cudaroot=/usr/local/cuda-{0}\n"
                          "libdir=${{cudaroot}}/targets/x86_64-linux/lib\n"
                          "includedir=${{cudaroot}}/targets/x86_64-linux/include\n\n"
                          "Name: cudart\nDescription: A mock runtime\nVersion: {0}\n"
                          "Libs: -L${{libdir}} -lcudart\nCflags: -I${{includedir}}\n",
                          series));
}

}  // namespace

Platform native_platform() {
    return Platform::named(sys::host_platform());
}

std::string native_key() {
    return std::string(native_platform().key);
}

std::string Build::path() const {
    return fmt::format("{}/{}/{}.{}", component, key, stem(*this), extension(format));
}

std::string Build::header() const {
    return fmt::format("// {}\n", stem(*this));
}

MockRelease MockRelease::toolkit(const std::string& version, const Strings& keys) {
    MockRelease release(version);
    const int major = std::stoi(version);
    for (const auto& key : keys) {
        const bool windows = key.starts_with("windows");
        for (const auto* name : {"cuda_cccl", "cuda_cupti", "cuda_nvrtc", "cuda_profiler_api",
                                 "cuda_sanitizer_api", "libcublas", "libcusolver", "libcusparse"}) {
            release.add(name, key);
        }
        if (major >= 12)
            for (const auto* name : {"libnvfatbin", "libnvjitlink"}) release.add(name, key);
        if (major >= 13)
            for (const auto* name : {"cuda_crt", "libnvvm"}) release.add(name, key);
        release.add("cuda_nvcc", key)
            .files.file(windows ? "bin/nvcc.exe" : "bin/nvcc", "#!/bin/sh\necho " + version + "\n", 0755);
        auto& runtime = release.add("cuda_cudart", key).files;
        if (windows) {
            runtime.file(fmt::format("bin/x64/cudart64_{}.dll", major)).file("lib/x64/cudart.lib");
        } else {
            add_linux_runtime(runtime, version);
            release.add("libcufile", key);
            release.add("nvidia_driver", key);
        }
    }
    return release;
}

Build& MockRelease::add(const std::string& component, const std::string& key, const std::string& variant) {
    auto& build = builds_.emplace_back(Build{component, version_, key, variant, Archive()});
    if (key.starts_with("windows")) build.format = Format::zip;
    build.files = Archive(stem(build));
    build.files.folder("").file("LICENSE", "Licence of " + component + "\n");
    build.files.file("include/" + component + ".h", build.header());
    return build;
}

Build& MockRelease::build(const std::string& component, const std::string& key) {
    for (auto& build : builds_) {
        if (build.component == component && (key.empty() || build.key == key)) return build;
    }
    throw std::logic_error("the mock release has no " + component);
}

std::string MockRelease::manifest() const {
    std::map<std::string, std::vector<const Build*>> components;
    for (const auto& build : builds_) components[build.component].push_back(&build);
    Members members{{"release_date", string(release_date)},
                    {"release_label", string(version_)},
                    {"release_product", string(product_)}};
    for (const auto& [name, builds] : components) members[name] = component_record(builds);
    return object(members) + "\n";
}

std::string MockRelease::pins() const {
    return fmt::format("product\tversion\tsha256\n{}\t{}\t{}\n", product_, version_, manifest_sha256());
}

void MockRelease::publish(const Path& source) const {
    const auto root = product_ == "cuda" ? source : source / product_;
    for (const auto& build : builds_) put_file(root / sys::native(build.path()), build.bytes());
    put_file(root / manifest_name(), manifest());
}

}  // namespace minictk::test
