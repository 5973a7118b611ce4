#include "base/text/text.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

constexpr std::uint64_t stall_point = 200'000;
/// Far less than any stall or backoff here, so that a run which sat one out cannot pass.
constexpr std::chrono::seconds patience(15);

/// A prefix with CUPTI, and a cuBLAS large enough to stop in the middle of.
struct Interruptible : Served {
    Interruptible() {
        auto release = small_release();
        auto& build = release.build("libcublas");
        build.files.file("share/bulk", noise(2 * stall_point));
        build.format = Format::tar;
        box.publish(release);
        REQUIRE(install({"-c", "cupti", "--no-cache"}) == exits(0));
        before = snapshot(box.work());
        server.reset();
    }

    [[nodiscard]] std::unique_ptr<Process> start(const Strings& flags = {}) const {
        return box.start(
            served({"install", "13.0.2", "-c", "cublas", "--no-deps", "--stall-timeout", "100"}) + flags);
    }

    /// Returns once part of the archive is on disk.
    std::unique_ptr<Process> start_and_stall(const Strings& flags = {}) {
        server.script("libcublas", {Reply::stall_after(stall_point)});
        auto process = start(flags);
        wait_until([&] { return has_part(box.cache()) || has_part(box.work()); }, "part of the archive");
        return process;
    }

    /// A download's size says nothing, since the count of its bytes is kept past the archive's end.
    static bool has_part(const Path& folder) {
        constexpr std::size_t digits = 16;
        std::error_code error;
        for (std::filesystem::recursive_directory_iterator at(folder, error), end; !error && at != end;
             at.increment(error)) {
            std::error_code no_file;
            if (at->file_size(no_file) < stall_point || no_file) continue;
            const auto bytes = file_text(at->path());
            if (parse_number(bytes.substr(bytes.size() - digits)) >= stall_point / 2) return true;
        }
        return false;
    }

    static void wait_for_text(const Process& process, const std::string& phrase) {
        wait_until([&] { return process.err().find(phrase) != std::string::npos; }, phrase);
    }

    static Result interrupt(Process& process) {
        process.signal(Process::Signal::interrupt);
        return process.wait(patience);
    }

    Snapshot before;
};

}  // namespace

TEST_CASE_METHOD(Interruptible, "Ctrl-C stops a stalled download and cleans up", "[kills]") {
    const auto flags = GENERATE(Strings{}, Strings{"--no-cache"}, Strings{"--no-cache", "-p", "new/prefix"},
                                Strings{"--no-cache", "--mode", "add"});
    CHECK(interrupt(*start_and_stall(flags)) == exits(130));
    CHECK(snapshot(box.work()) == before);
    CHECK(names_in(box / "tmp").empty());
}

TEST_CASE_METHOD(Interruptible, "SIGTERM cleans up too", "[kills]") {
    const auto process = start_and_stall({"--no-cache"});
    process->signal(Process::Signal::terminate);
    CHECK(process->wait(patience) == exits(143));
    CHECK(snapshot(box.work()) == before);
}

TEST_CASE_METHOD(Interruptible, "Ctrl-C stops a backoff", "[kills]") {
    const std::string part = GENERATE("libcublas", "redistrib_");
    server.always(part, {.status = 503, .headers = {"Retry-After: 60"}});
    const auto process = start();
    wait_for_text(*process, "503");
    CHECK(interrupt(*process) == exits(130));
    CHECK(server.count(part) == 1);
    CHECK(snapshot(box.work()) == before);
}

TEST_CASE_METHOD(Interruptible, "Ctrl-C stops the wait for a lock and spares its holder", "[kills]") {
    const auto holder = start_and_stall();
    const auto held = snapshot(box.work());
    // The first waits for the prefix, the second for the cache entry.
    const auto waiter = start(GENERATE(Strings{}, Strings{"-p", "other"}));
    wait_for_text(*waiter, "waiting for another run");
    CHECK(interrupt(*waiter) == exits(130));
    CHECK(holder->running());
    CHECK(snapshot(box.work()) == held);
    CHECK(interrupt(*holder) == exits(130));
    CHECK(snapshot(box.work()) == before);
}

TEST_CASE_METHOD(Interruptible, "a waiting run takes over from one that is killed", "[kills]") {
    const auto holder = start_and_stall();
    const auto waiter = start();
    wait_for_text(*waiter, "waiting for another run");
    holder->signal(Process::Signal::kill);
    REQUIRE(waiter->wait() == exits(0));
    CHECK(snapshot(box.prefix()) == fresh({"-c", "cublas", "--no-deps"}));
    CHECK(names_in(box.work()) == Strings{"cuda_toolkit"});
}

TEST_CASE_METHOD(Interruptible, "a run after kill -9 in mid-download leaves no litter", "[kills][cache]") {
    const auto flags = GENERATE(Strings{}, Strings{"--cache-form", "original"}, Strings{"--no-cache"});
    const auto process = start_and_stall(flags);
    process->signal(Process::Signal::kill);
    REQUIRE(process->wait() == exits(137));
    CHECK(snapshot(box.prefix()).without(".minictk/stage") == fresh({"-c", "cupti"}));

    REQUIRE(start(flags)->wait() == exits(0));
    CHECK(snapshot(box.prefix()) == fresh({"-c", "cublas", "--no-deps"}));
    CHECK(names_in(box.work()) == Strings{"cuda_toolkit"});
    CHECK(names_in(box / "tmp").empty());
    CHECK(names_in(box.cache() / "partial-v1").empty());
    if (flags != Strings{"--no-cache"}) CHECK(server.requests("libcublas").at(1).offset() >= stall_point / 2);
}

TEST_CASE_METHOD(Interruptible, "cache clean spares a download that is under way", "[cache]") {
    const auto process = start_and_stall();
    CHECK(box.run({"cache", "clean"}) == exits(0));
    CHECK(has_part(box.cache()));
    CHECK(interrupt(*process) == exits(130));
    CHECK(has_part(box.cache()));
    CHECK(box.run({"cache", "prune"}) == exits(0));
    CHECK_FALSE(has_part(box.cache()));
}

}  // namespace minictk::test
