#include "cli/safety/workspace.hpp"

namespace minictk::test {

TEST_CASE_METHOD(Workspace, "mirror keeps an archive that another manifest in the folder names", "[safety]") {
    // NVIDIA's manifests of NCCL for CUDA 12 and for CUDA 13 give one path to two different archives.
    const auto publish_nccl = [&](const std::string& version) {
        MockRelease nccl(version, "nccl");
        auto& build = nccl.add("nccl");
        build.version = "2.90.0";
        box.publish(nccl);
        return build;
    };
    const auto mirror = [&](const std::string& cuda, const std::string& nccl) {
        return run("work", {"mirror", cuda, "-c", "cudart", "--with", "nccl=" + nccl, "-o", "out"});
    };
    const auto first = publish_nccl("2.90.0-cuda12.9");
    const auto archive = box.work() / "out/nccl" / first.path();
    REQUIRE(mirror("12.8.1", "2.90.0-cuda12.9") == exits(0));

    // A damaged archive is still replaced.
    flip_byte(archive);
    REQUIRE(mirror("12.8.1", "2.90.0-cuda12.9") == exits(0));
    REQUIRE(sha256_hex(file_text(archive)) == sha256_hex(first.bytes()));

    REQUIRE(publish_nccl("2.90.0-cuda13.5").path() == first.path());
    CHECK(mirror("13.0.2", "2.90.0-cuda13.5") == exits(3, {"nccl"}));
    CHECK(sha256_hex(file_text(archive)) == sha256_hex(first.bytes()));
}

}  // namespace minictk::test
