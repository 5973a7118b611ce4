#include "support/download.hpp"

namespace minictk::test {

Download::Download(std::size_t size) {
    auto payload = noise(size);
    payload_sha256 = sha256_hex(payload);
    MockRelease release;
    auto& build = release.add("cuda_cudart");
    build.format = Format::tar;
    build.raw = build.files.file("payload", std::move(payload)).bytes(build.format);
    box.publish(release);
    archive_path = "/" + build.path();
    archive_size = build.raw->size();
    manifest_sha256 = sha256_hex(file_text(box.source() / release.manifest_name()));
}

Result Download::install(const Strings& flags, const Launch& launch) const {
    auto with_default = launch;
    with_default.env.emplace("MINICTK_BASE_URL", server.url());
    return box.run(Strings{"install", "13.0.2", "--no-cache"} + flags, with_default);
}

Strings Download::mirrors(const Strings& urls) const {
    Strings flags{"--manifest-sha256", manifest_sha256};
    for (const auto& url : urls) flags.insert(flags.end(), {"--mirror", url});
    return flags;
}

bool Download::arrived() const {
    const auto path = box.prefix() / "payload";
    return present(path) && sha256_hex(file_text(path)) == payload_sha256;
}

std::vector<std::uint64_t> Download::offsets() const {
    std::vector<std::uint64_t> result;
    for (const auto& request : server.requests(archive_path)) result.push_back(request.offset());
    return result;
}

}  // namespace minictk::test
