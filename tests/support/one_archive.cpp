#include "support/one_archive.hpp"

#include "support/catch.hpp"

namespace minictk::test {

OneArchive::OneArchive(const std::string& platform)
    : target(Platform::named(platform)),
      build(release.add("cuda_cudart", std::string(target.key))),
      files(build.files) {
    build.format = Format::tar_xz;
}

Result OneArchive::install(const Strings& flags, Launch launch) {
    box.publish(release);
    launch.max_memory = std::uint64_t{256} << 20;
    launch.max_cpu_seconds = sanitized() ? 100 : 20;
    // Thread stacks count as memory, so their number must not depend on the machine.
    return box.install(
        Strings{"--host-platform", std::string(target.name), "-c", "all", "--jobs", "2"} + flags, launch);
}

void OneArchive::refuses(const Ending& ending, const Strings& flags) {
    const auto state = [&] { return snapshot(box.root()).without("cache").without("source"); };
    const auto before = state();
    CHECK(install(flags) == ending);
    CHECK(state() == before);
}

}  // namespace minictk::test
