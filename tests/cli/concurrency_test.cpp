#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

constexpr std::size_t crowd = 8;

void run_at_once(const Sandbox& box, const std::function<Strings(std::size_t)>& command,
                 const Launch& launch = {}) {
    std::vector<std::unique_ptr<Process>> processes;
    for (std::size_t i = 0; i < crowd; ++i) processes.push_back(box.start(command(i), launch));
    for (const auto& process : processes) CHECK(process->wait() == exits(0));
}

}  // namespace

TEST_CASE_METHOD(Served, "eight runs at once make one prefix", "[prefix]") {
    box.publish(small_release());
    const auto prefix = box.work() / "not" / "there";
    run_at_once(box, [&](auto) { return served({"install", "13.0.2", "--no-cache", "-p", text(prefix)}); });
    CHECK(fetched() == Strings{"cuda_cupti", "cuda_nvrtc"});
    CHECK(snapshot(prefix) == fresh({}));
    CHECK(names_in(prefix.parent_path()) == Strings{"there"});
}

TEST_CASE_METHOD(Served, "eight replaces at once leave the tree of one of them", "[prefix]") {
    const Strings versions{"13.0.2", "13.1.0"};
    for (const auto& version : versions) box.publish(small_release(version));
    run_at_once(box, [&](auto i) { return served({"install", versions[i % 2]}); });
    const auto winner = json(box.run({"list", "--json"})).at("version").string();
    CHECK(snapshot(box.prefix()) == fresh({}, winner));
    CHECK(names_in(box.work()) == Strings{"cuda_toolkit"});
}

TEST_CASE_METHOD(Served, "eight adds at once all arrive", "[prefix]") {
    const Strings names{"cuda_cupti", "cuda_nvrtc", "cuda_nvtx", "libcublas",
                        "libcufft",   "libcurand",  "libnpp",    "libnvjpeg"};
    MockRelease release;
    for (const auto& name : names) release.add(name);
    box.publish(release);
    std::filesystem::create_directory(box.prefix());
    const Launch launch{.cwd = GENERATE(true, false) ? box.prefix() : box.work()};
    const auto add = served({"install", "13.0.2", "--mode", "add", "-p", text(box.prefix())});
    run_at_once(
        box,
        [&](auto i) {
            return add + Strings{"-c", names.at(i)};
        },
        launch);
    CHECK(box.installed() == names);
    CHECK(component_names(box.run({"list", "--json"})) == names);
    CHECK(box.run({"verify"}) == exits(0));
    CHECK(names_in(box.work()) == Strings{"cuda_toolkit"});
}

TEST_CASE_METHOD(Served, "eight runs on one cache fetch each archive once", "[cache]") {
    box.publish(small_release());
    // Slow enough for the runs to meet.
    server.always("-archive.", {.bytes_per_second = 2000});
    const auto command =
        served({"install", "13.0.2", "-c", "all", "--cache-form", GENERATE("packed", "original")});
    run_at_once(box, [&](auto i) { return command + Strings{"-p", std::to_string(i)}; });
    CHECK(fetched() == Strings{"cuda_cupti", "cuda_nvrtc", "libcublas"});
    const auto expected = fresh({"-c", "all"});
    for (std::size_t i = 0; i < crowd; ++i) CHECK(snapshot(box.work() / std::to_string(i)) == expected);
    CHECK(names_in(box.cache() / "partial-v1").empty());
}

TEST_CASE_METHOD(Served, "eight runs of pins add at once lose no pin", "[trust]") {
    const auto version = [](std::size_t i) { return "13.90." + std::to_string(i); };
    for (std::size_t i = 0; i < crowd; ++i) box.publish(small_release(version(i)));
    run_at_once(box, [&](auto i) { return served({"pins", "add", version(i), "--pins", "pins.tsv"}); });
    CHECK(lines_with(file_text(box.work() / "pins.tsv"), "13.90.") == crowd);
    CHECK(names_in(box.work()) == Strings{"pins.tsv"});
}

TEST_CASE_METHOD(Served, "eight runs of cache prune and clean at once empty the cache", "[cache]") {
    for (int i = 0; i < 30; ++i) {
        const auto hash = sha256_hex(std::to_string(i));
        for (const auto& path : {"packed-v1/" + hash + "/0.zst", "packed-v1/" + hash + "/index.zst",
                                 "partial-v1/" + hash + ".download"})
            put_file(box.cache() / path, "");
    }
    run_at_once(box, [](auto i) {
        return i % 2 == 0 ? Strings{"cache", "clean"} : Strings{"cache", "prune", "--older-than", "0"};
    });
    CHECK(snapshot(box.cache()).files().empty());
}

}  // namespace minictk::test
