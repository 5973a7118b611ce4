#include "base/text/text.hpp"
#include "cli/action/action.hpp"
#include "cli/invocation/command.hpp"
#include "cli/invocation/options.hpp"
#include "cli/output/progress_bars.hpp"
#include "cli/output/text.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/places.hpp"

using namespace minictk;
using namespace minictk::test;

namespace {

void each_command(const cli::Command& command, const std::function<void(const cli::Command&)>& visit) {
    visit(command);
    for (const auto& child : command.children) {
        if (!child.section.empty()) each_command(child, visit);
    }
}

}  // namespace

TEST_CASE("foreign text stays text") {
    CHECK(cli::printable("caf\xC3\xA9\x1b[0m\n\xFF") == "caf\xC3\xA9\\x1b[0m\\x0a\\xff");
    CHECK(cli::printable("  ::add-mask::x") == "  \\::add-mask::x");
    CHECK(cli::printable("a ###[error]") == "a ###\\[error]");
}

TEST_CASE("PowerShell gets only ASCII") {
    CHECK(cli::quote("it's 100%", "powershell") == "'it''s 100%'");
    CHECK(cli::quote("J\xC3\xB6rg's %41", "powershell") ==
          "([Uri]::UnescapeDataString('J%C3%B6rg''s %2541'))");
}

TEST_CASE("a progress bar shows bytes, rate and time left, and fits the terminal") {
    cli::ProgressBars progress;
    const auto start = cli::ProgressBars::Clock::now();
    const auto later = start + std::chrono::seconds(2);
    progress.update({Event::Kind::downloading, {}, "cuda_nvcc", 10'000'000, 100'000'000}, start);
    progress.update({Event::Kind::downloading, {}, "cuda_nvcc", 50'000'000, 100'000'000}, later);
    CHECK(progress.lines(80, later) ==
          Strings{"cuda_nvcc          fetch  [=======       ]  50.0 MB/100.0 MB  20.0 MB/s 0:03"});
    CHECK(progress.lines(20, later).at(0).size() == 19);
    progress.update({Event::Kind::finished, {}, "cuda_nvcc"}, later);
    CHECK(progress.lines(80, later).empty());
}

TEST_CASE("an option takes one word, even an empty one") {
    const auto given = cli::parse(cli::root_command(), {"-q", "install", "-c", "a", "13.0.2",
                                                        "--base-url=", "-c", "[b]", "--force"})
                           .arguments;
    CHECK(given.list("--components") == Strings{"a", "[b]"});
    CHECK(given.list("--base-url") == Strings{""});
    CHECK(given.text("VERSION") == "13.0.2");
    CHECK((given.has("--force") && given.has("--quiet")));
    CHECK(cli::parse(cli::root_command(), {"run", "--", "nvcc", "--help", "--", "--x="})
              .arguments.list("COMMAND") == Strings{"nvcc", "--help", "--", "--x="});
}

TEST_CASE("every example in the help is valid") {
    each_command(cli::root_command(), [&](const cli::Command& command) {
        CAPTURE(command.name);
        CHECK_FALSE(command.examples.empty());
        for (const auto& example : command.examples) {
            CAPTURE(example);
            CHECK_NOTHROW(
                cli::parse(cli::root_command(), split(example.substr(0, example.find_first_of(">|")), " ")));
        }
    });
}

TEST_CASE("a list of sources is never split inside a password or a token") {
    for (const char* one : {"http://bob:a,b@host/x", "http://bob:12,b@host/x", "http://host/x?sig=a,b",
                            "http://host/x?sig=a,/b c", "my folder"})
        CHECK(spec::split_sources(one) == Strings{one});
    CHECK(spec::split_sources(
              "http://bob:a,b@host/x?s=1,2, https://u:p@other http://third,folder\n /srv/a b,c,") ==
          Strings{"http://bob:a,b@host/x?s=1,2", "https://u:p@other", "http://third", "folder", "/srv/a b",
                  "c"});
    const TempDir folder;
    CHECK(spec::split_sources("http://host/x?sig=a," + text(folder.path())) ==
          Strings{"http://host/x?sig=a", text(folder.path())});
}

TEST_CASE("reading an option that the command lacks is a bug that shows") {
    const auto given = cli::parse(cli::root_command(), {"list"}).arguments;
    CHECK_FALSE(given.has("--prefix"));
    CHECK_THROWS_AS(given.has("--force"), std::logic_error);
    CHECK_THROWS_AS(given.text("--prefx"), std::logic_error);
}

TEST_CASE("Git Bash's paths become Windows' own") {
    CHECK(cli::action::from_git_bash("/d/a/work dir") == "d:/a/work dir");
    CHECK(cli::action::from_git_bash("/c") == "c:/");
    for (const char* same : {"./c/x", "/cuda/x", "C:\\x", ""})
        CHECK(cli::action::from_git_bash(same) == same);
}
