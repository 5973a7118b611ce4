#include "base/sys/folder.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

namespace minictk::test {
namespace {

/// The exit code for SIGKILL, which the crash hook sends. A crash of the program's own has another.
constexpr int killed = 128 + 9;

enum class Change { first_install, replace, add, remove };

/// One change to a prefix, made again and again with a kill at a later step each time.
class Kills {
public:
    /// A prefix that is the working folder is changed in place, by way of the journal.
    Kills(Change change, std::string path) : change_(change), path_(std::move(path)) {
        // Between the releases a file becomes a folder, a folder a file, and a collision gets a new winner.
        auto old = small_release();
        old.build("cuda_cupti").files.file("a").file("b/inner").file("shared", "CUPTI's");
        old.build("cuda_nvrtc").files.file("shared", "NVRTC's");
        auto next = small_release("13.1.0");
        next.build("cuda_cupti").files.file("a/inner").file("b");
        next.build("cuda_nvrtc") = old.build("cuda_nvrtc");
        box_.publish(old);
        box_.publish(next);

        prepare();
        before_ = snapshot(box_.prefix());
        const auto result = run();
        REQUIRE(result == exits(0));
        is_possible_ = commit_path(result) == path_;
        after_ = snapshot(box_.prefix());
        REQUIRE(after_ != before_);
    }

    [[nodiscard]] bool is_possible() const { return is_possible_; }

    void at_every_step(bool in_recovery_too) const {
        unsigned step = 1;
        for (; prepare(), killed_at(step); ++step) {
            CAPTURE(step);
            for (unsigned again = 1 + step % 3; in_recovery_too && killed_at(again);) again *= 3;
            require_done(run());
            REQUIRE(snapshot(box_.prefix()) == after_);
            REQUIRE(names_in(box_.work()) == Strings{"cuda_toolkit"});
            REQUIRE(names_in(box_ / "tmp").empty());
        }
        CHECK(step > 3);
    }

    /// Whatever the next run is, it starts from a whole tree.
    void then_verify() const {
        for (unsigned step = 1; prepare(), killed_at(step); ++step) {
            CAPTURE(step);
            REQUIRE(box_.run({"verify"}) == exits(0));
            const auto found = snapshot(box_.prefix());
            if (found != before_) REQUIRE(found == after_);
        }
    }

private:
    [[nodiscard]] Strings install(const std::string& version, const std::string& components) const {
        return {"install", version, "-c", components, "--no-cache", "--base-url", text(box_.source())};
    }

    void prepare() const {
        REQUIRE(sys::remove_tree(box_.prefix()));
        if (path_ != "rename") std::filesystem::create_directory(box_.prefix());
        if (change_ != Change::first_install) REQUIRE(box_.run(install("13.0.2", "cupti,nvrtc")) == exits(0));
    }

    Result run(Launch launch = {}) const {
        auto command = change_ == Change::remove ? Strings{"remove", "cupti"}
                       : change_ == Change::add  ? install("13.1.0", "cupti") + Strings{"--mode", "add"}
                                                 : install("13.1.0", "cupti,nvrtc,cublas");
        if (path_ == "journal") launch.cwd = box_.prefix();
        return box_.run(command + Strings{"--verbose", "-p", text(box_.prefix())}, launch);
    }

    void require_done(const Result& result) const {
        const bool was_removed = change_ == Change::remove && result == exits(2, {"is not installed"});
        if (!was_removed) REQUIRE(result == exits(0));
    }

    /// False if the run had fewer steps, and so finished.
    [[nodiscard]] bool killed_at(unsigned step) const {
        const auto result = run({.env = {{"MINICTK_TEST_CRASH_AT_STEP", std::to_string(step)}}});
        if (result.exit_code != killed) {
            require_done(result);
            return false;
        }
        if (path_ != "journal") {
            const auto found = snapshot(box_.prefix()).without(".minictk");
            if (found != before_.without(".minictk")) REQUIRE(found == after_.without(".minictk"));
        }
        return true;
    }

    Change change_;
    std::string path_;
    Sandbox box_;
    Snapshot before_;
    Snapshot after_;
    bool is_possible_ = false;
};

Change any_change() {
    return GENERATE(Change::first_install, Change::replace, Change::add, Change::remove);
}

}  // namespace

TEST_CASE("a killed first install leaves no prefix or a whole one", "[kills]") {
    const Kills kills(Change::first_install, "rename");
    REQUIRE(kills.is_possible());
    kills.at_every_step(GENERATE(false, true));
}

TEST_CASE("a killed swap leaves the old tree or the new one", "[kills]") {
    const auto change = any_change();
    CAPTURE(change);
    const Kills kills(change, "swap");
    if (!kills.is_possible()) SKIP_TEST("the temporary folder's file system does not allow this swap");
    kills.at_every_step(GENERATE(false, true));
}

TEST_CASE("the next run finishes a killed journal", "[kills]") {
    const Kills kills(Change::replace, "journal");
    REQUIRE(kills.is_possible());
    kills.at_every_step(false);
}

TEST_CASE("every kind of journal survives a kill and kills of the runs that finish it", "[kills][slow]") {
    const auto change = any_change();
    CAPTURE(change);
    Kills(change, "journal").at_every_step(GENERATE(false, true));
}

TEST_CASE("verify after a kill finds the old tree or the new one", "[kills][slow]") {
    Kills(Change::add, "journal").then_verify();
}

TEST_CASE("commands that only read warn of an unfinished change", "[kills]") {
    Sandbox box;
    box.publish(small_release());
    REQUIRE(box.install({"-c", "cupti", "--no-cache"}) == exits(0));
    put_file(box.prefix() / "notes.txt", "mine");
    const Launch crash{.env = {{"MINICTK_TEST_CRASH_AT_STEP", "7"}}};
    REQUIRE(box.install({"-c", "nvrtc", "--mode", "add", "--no-cache"}, crash) == exits(killed));
    for (const auto& command : {Strings{"list"}, Strings{"env"}, box.install_command({"--dry-run"})})
        CHECK(box.run(command) == exits(0, {"unfinished"}));
    REQUIRE(box.run({"verify"}) == exits(0));
    CHECK_THAT(box.run({"list"}).err, !contains("unfinished"));
}

}  // namespace minictk::test
