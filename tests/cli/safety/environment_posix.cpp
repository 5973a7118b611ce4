#include "cli/safety/workspace.hpp"

namespace minictk::test {
namespace {

/// Two projects, of which only "a" has variables of its own.
struct TwoEnvironments : Workspace {
    TwoEnvironments() {
        write("a", {"nvcc"},
              "[env]\nCUDAARCHS = '70'\nONLY_IN_A = 'yes'\nNVCC_APPEND_FLAGS = '--use_fast_math'\n"
              "NVCC_CCBIN = 'g++-9'\n");
        write("b", {"nvcc"}, {}, "12.8.1");
    }

    /// Runs `code` in a shell, where `enter PROJECT` and `leave` evaluate the output of `env` and `env
    /// --unset`. Returns the variables that are exported afterwards, each on a line of its own.
    [[nodiscard]] std::string after(const std::string& code) const {
        const std::string functions = uses_saved_scripts ? R"sh(
            enter() { . "./$1.sh"; }
            leave() { . ./unset.sh; }
            )sh"
                                                         : R"sh(
            enter() { eval "$(cd "../$1" && "$MINICTK" env --shell sh)"; }
            leave() { eval "$("$MINICTK" env --shell sh --unset)"; }
            )sh";
        auto launch = in("work", {.env = earlier});
        launch.env["MINICTK"] = text(program());
        const auto result =
            Process(shell, {"-euc", functions + code + "\nenv | sort"}, box.complete(launch)).wait();
        REQUIRE(result == exits(0));
        return "\n" + result.out;
    }
    /// Saves the scripts before any toolkit is active, and without the `earlier` variables.
    void save_scripts() {
        for (const std::string project : {"a", "b"})
            put_file(box.work() / (project + ".sh"), run(project, {"env", "--shell", "sh"}).out);
        put_file(box.work() / "unset.sh", run("work", {"env", "--shell", "sh", "--unset"}).out);
        uses_saved_scripts = true;
    }

    /// The user's own variables, before any project is entered.
    std::map<std::string, std::string> earlier;
    std::string shell = "/bin/sh";
    bool uses_saved_scripts = false;
};

const std::map<std::string, std::string> users_variables{{"CUDA_HOME", "/their/cuda"},
                                                         {"CUDAARCHS", "it's \"$(echo 90)\" = a:b;c \\ *"},
                                                         {"ONLY_IN_A", ""},
                                                         {"LD_LIBRARY_PATH", "/their/lib"}};

}  // namespace

TEST_CASE_METHOD(TwoEnvironments, "the next env, or --unset, undoes all that the last env set", "[safety]") {
    shell = GENERATE("/bin/sh", "/bin/bash");
    if (!present(shell)) SKIP_TEST(shell + " is not installed");
    if (GENERATE(false, true)) save_scripts();
    for (const bool has_earlier_values : {false, true}) {
        CAPTURE(shell, uses_saved_scripts, has_earlier_values);
        if (has_earlier_values) earlier = users_variables;
        const auto in_a = after("enter a");
        CHECK_THAT(in_a, contains("\nCUDAARCHS=70\n") && contains("\nCUDA_HOME=" + text(box / "a")));
        CHECK(after("enter a; enter a") == in_a);
        CHECK(after("enter a; enter b") == after("enter b"));
        const auto untouched = after("");
        CHECK(after("enter a; leave") == untouched);
        CHECK(after("enter a; enter b; enter a; leave; leave") == untouched);
    }
}

TEST_CASE_METHOD(TwoEnvironments, "undoing env keeps a variable that the user has changed since",
                 "[safety]") {
    shell = GENERATE("/bin/sh", "/bin/bash");
    if (!present(shell)) SKIP_TEST(shell + " is not installed");
    if (GENERATE(false, true)) save_scripts();
    CAPTURE(shell, uses_saved_scripts);
    earlier = {{"CUDAARCHS", "60"}, {"CUDA_HOME", "/their/cuda"}};
    const std::string change = "enter a; CUDAARCHS=90; CUDA_HOME=/changed; PATH=/mine:$PATH; ";
    CHECK_THAT(after(change + "leave"), contains("\nCUDAARCHS=90\n") && contains("\nCUDA_HOME=/changed\n") &&
                                            contains("\nPATH=/mine:/usr/bin:/bin\n") &&
                                            !contains("\nONLY_IN_A="));
    CHECK_THAT(after(change + "enter b"), contains("\nCUDAARCHS=90\n") && !contains("\nONLY_IN_A="));
}

TEST_CASE_METHOD(TwoEnvironments, "a line that is taken out of a project's variables stops applying",
                 "[safety]") {
    put_file(box / "edited.toml", replace_all(file_text(project_file("a")), "ONLY_IN_A = 'yes'\n", ""));
    CHECK_THAT(after("enter a; cp ../edited.toml ../a/minictk.toml; enter a"),
               contains("\nCUDAARCHS=70\n") && !contains("\nONLY_IN_A="));
}

TEST_CASE_METHOD(TwoEnvironments, "run in another project undoes what an outer run or env set", "[safety]") {
    if (GENERATE(false, true)) earlier = users_variables;
    // Prints the variables of a command in "b". The shells on the way count themselves in SHLVL.
    put_file(box / "show.sh", "cd ../b && \"$MINICTK\" run -- env | grep -Ev '^(OLDPWD|SHLVL|_)=' | sort\n");
    const auto direct = after("sh ../show.sh; exit");
    CHECK_THAT(direct, contains("\nCUDA_HOME=" + text(box / "b")));
    CHECK(after("enter a; sh ../show.sh; exit") == direct);
    CHECK(after("cd ../a; \"$MINICTK\" run -- sh ../show.sh; exit") == direct);
}

TEST_CASE_METHOD(TwoEnvironments, "a project's variables apply with any prefix", "[safety]") {
    REQUIRE(install({"-c", "nvcc"}) == exits(0));
    const auto prefix = text(box.prefix());
    const Strings show{"--", "sh", "-c", "echo $CUDAARCHS $CUDA_PATH"};
    CHECK(run("a", Strings{"run", "-p", prefix} + show).out == "70 " + prefix + "\n");
    CHECK(run("a", Strings{"run"} + show, {.env = {{"MINICTK_PREFIX", prefix}}}).out ==
          "70 " + prefix + "\n");
    CHECK(json(run("a", {"env", "--json", "-p", prefix})).string_at("CUDAARCHS") == "70");
}

TEST_CASE_METHOD(Workspace, "a project may not set a variable that shells evaluate", "[safety]") {
    for (const std::string name :
         {"RANDOM", "SECONDS", "OPTIND", "PS1", "PS4", "PROMPT_COMMAND", "BASH_ENV", "IFS", "path"}) {
        write("a", {"nvfatbin"}, "[env]\n" + name + " = 'text'\n");
        CHECK(run("a", {"env"}) == exits(2, {"minictk.toml", name}));
    }
}

TEST_CASE_METHOD(Workspace, "a failed env prints a line that fails in the shell", "[safety]") {
    write("a", {"nvfatbin"});
    server.always("libnvfatbin", {.status = 404});
    const std::map<std::string, std::string> lines{{"sh", "false"},         {"bash", "false"},
                                                   {"zsh", "false"},        {"fish", "false"},
                                                   {"powershell", "throw"}, {"pwsh", "throw"}};
    for (const bool has_bad_flag : {false, true}) {
        const auto env = has_bad_flag ? Strings{"env", "--no-such-flag"} : Strings{"env"};
        const auto failure = exits(has_bad_flag ? 2 : 4);
        for (const auto& [shell, start] : lines) {
            const auto result = run("a", env + Strings{"--shell", shell});
            CAPTURE(result);
            CHECK(result == failure);
            CHECK(result.out.starts_with(start));
        }
        const Strings script{"-ec", R"sh(eval "$("$@")"; echo went on)sh", "sh", text(program())};
        const auto evaluated = Process("/bin/sh", script + env, box.complete(in("a"))).wait();
        CHECK(evaluated == exits(1));
        CHECK(evaluated.out.empty());

        // No shell evaluates the output of these two.
        const auto as_json = run("a", env + Strings{"--json"});
        CHECK(as_json == failure);
        CHECK(json({.out = as_json.out}).find("error").has_value());
        const auto for_github =
            run("a", env + Strings{"--shell", "github"},
                {.env = {{"GITHUB_ENV", text(box / "env")}, {"GITHUB_PATH", text(box / "path")}}});
        CHECK(for_github == failure);
        CHECK(for_github.out.empty());
    }
}

}  // namespace minictk::test
