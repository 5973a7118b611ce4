#include "base/text/text.hpp"
#include "support/all.hpp"
#include "support/served.hpp"

// tests/system/distributions.sh has the same with real compilers.
namespace minictk::test {
namespace {

struct Compilers {
    /// A toolkit in the folder of its version's name, whose header has these bounds.
    void install(const std::string& version, int newest_gcc) {
        auto release = MockRelease::toolkit(version);
        release.build("cuda_nvcc")
            .files.file("include/crt/math_functions.h")
            .file("include/crt/host_config.h",
                  fmt::format("#if __GNUC__ > {}\n#endif\n#if (__clang_major__ >= 18) || x\n#endif\n",
                              newest_gcc));
        box.publish(release);
        REQUIRE(box.install({"-c", "nvcc", "-p", version}) == exits(0));
    }
    std::string compiler(const std::string& name, const std::string& version) const {
        put_file(box / name, "#!/bin/sh\necho " + version + '\n');
        std::filesystem::permissions(box / name, std::filesystem::perms::owner_all);
        return text(box / name);
    }
    Result run(const Strings& arguments, std::map<std::string, std::string> variables = {}) const {
        variables.emplace("PATH", text(box / "bin"));
        return box.run(arguments, {.env = variables});
    }
    /// NVCC_CCBIN and NVCC_PREPEND_FLAGS, as a command sees them.
    std::string seen(const std::string& prefix,
                     const std::map<std::string, std::string>& variables = {}) const {
        return run({"run", "-p", prefix, "--", "/bin/sh", "-c", show}, variables).out;
    }

    Sandbox box;
    std::string show = R"(printf %s "${NVCC_CCBIN-none}|${NVCC_PREPEND_FLAGS-none}")";
};

}  // namespace

TEST_CASE_METHOD(Compilers, "the newest accepted compiler is chosen only if the default is too new") {
    install("12.4.1", 13);
    install("13.0.2", 15);
    compiler("bin/gcc", "14.2.0");
    compiler("bin/g++", "14.2.0");
    CHECK(run({"env", "-p", "12.4.1"}) == exits(0, {"warning: nvcc has no compiler", "GCC up to 13"}));
    compiler("bin/clang++-18", "");
    compiler("bin/aarch64-w64-mingw32-g++-13", "");
    const auto clang = compiler("bin/clang++-17", "");
    CHECK(seen("12.4.1") == "none|-ccbin=" + clang);
    compiler("bin/g++-11", "");
    const auto twelve = compiler("bin/g++-12", "");
    CHECK(seen("12.4.1", {{"NVCC_PREPEND_FLAGS", "-O2"}}) == "none|-ccbin=" + twelve + " -O2");
    CHECK(lines_with(run({"env", "-p", "12.4.1"}).err, "nvcc will use " + twelve) == 1);
    const auto elsewhere = compiler("other/g++", "13.1");
    CHECK(seen("12.4.1", {{"CXX", "ccache " + elsewhere + " -O2"}}) == "none|-ccbin=" + elsewhere);
    CHECK(seen("12.4.1", {{"CC", text(box / "other/gcc")}}) == "none|-ccbin=" + elsewhere);

    CHECK(seen("13.0.2") == "none|none");
    compiler("bin/gcc", "16");
    CHECK(seen("13.0.2") == text(box / "bin/g++") + "|none");
}

TEST_CASE_METHOD(Compilers, "a compiler's failure is seen even if minictk's parent ignores SIGCHLD") {
    install("12.4.1", 13);
    compiler("bin/gcc", "14.2.0");
    compiler("bin/g++-13", "; exit 1");
    const auto working = compiler("bin/g++-12", "");
    const auto result =
        run({"run", "-p", "12.4.1", "--no-cache", "--", "/usr/bin/env", "--ignore-signal=CHLD",
             text(program()), "run", "-p", "12.4.1", "--no-cache", "--", "/bin/sh", "-c", show});
    CHECK(result.out == "none|-ccbin=" + working);
}

TEST_CASE_METHOD(Compilers, "one compiler serves the whole build") {
    install("13.0.2", 15);
    show = R"(printf %s "${NVCC_CCBIN-none}|${CC-none}|${CXX-none}")";
    compiler("bin/gcc", "12");
    const auto users = compiler("conda/g++", "11.4.0");
    CHECK(seen("13.0.2", {{"CXX", users}}) == users + "|none|" + users);

    compiler("bin/gcc", "16");
    compiler("bin/g++-5", "");
    for (const auto* system : {"linux-musl", "linux-android21"}) {
        for (const auto* processor : {"x86_64", "aarch64"})
            compiler(fmt::format("bin/{}-{}-g++-15", processor, system), "");
    }
    compiler("bin/g++-14", "cannot link; exit 1");
    const auto c = compiler("bin/clang-17", "");
    const auto cxx = compiler("bin/clang++-17", "");
    CHECK(seen("13.0.2") == cxx + '|' + c + '|' + cxx);
    CHECK(seen("13.0.2", {{"CXX", "g++-16"}, {"CC", "gcc"}}) == cxx + "|gcc|g++-16");
    CHECK(seen("13.0.2", {{"CXX", users}}) == users + "|none|" + users);
}

TEST_CASE_METHOD(Compilers, "the user's compiler wins, and ours goes with its toolkit") {
    install("12.4.1", 13);
    install("13.0.2", 15);
    install("13.4.1", 16);
    compiler("bin/gcc", "16");
    const auto ours = compiler("bin/g++-13", "");
    CHECK(seen("13.0.2", {{"NVCC_CCBIN", "mine"}}) == "mine|none");
    CHECK(seen("12.4.1", {{"NVCC_CCBIN", "mine"}}) == "mine|-ccbin=mine");
    CHECK(seen("13.0.2", {{"CUDAHOSTCXX", "mine"}}) == "mine|none");
    CHECK(seen("12.4.1", {{"NVCC_PREPEND_FLAGS", "-ccbin mine"}}) == "none|-ccbin mine");

    const auto after = [&](const std::string& script) {
        const auto use = "use() { eval \"$('" + text(program()) + "' env \"$@\")\"; }; ";
        return run({"run", "-p", "13.4.1", "--", "/bin/sh", "-c", use + script + "; " + show});
    };
    CHECK(after("use -p 12.4.1; use -p 13.0.2").out == ours + "|none");
    CHECK(after("use -p 13.0.2; use -p 13.4.1").out == "none|none");
    CHECK(after("export NVCC_PREPEND_FLAGS=-O2; use -p 12.4.1; use --unset").out == "none|-O2");
    CHECK(after("use -p 13.0.2; NVCC_CCBIN=mine; use --unset").out == "mine|none");
    const auto twice = after("use -p 12.4.1; use -p 12.4.1");
    CHECK(twice.out == "none|-ccbin=" + ours);
    CHECK(lines_with(twice.err, "nvcc will use") == 1);

    std::map<std::string, std::string> earlier;
    for (const auto& [name, value] : json(run({"env", "-p", "13.0.2", "--json"})).members())
        earlier[name] = value.string();
    CHECK(seen("13.4.1", earlier) == "none|none");
    CHECK_THAT(run({"env", "-p", "13.4.1", "--shell", "github"}, earlier).out,
               contains("\nNVCC_CCBIN=gcc\n"));
    const auto action = run({"action", "install"}, {{"INPUT_CUDA_VERSION", "13.0.2"},
                                                    {"MINICTK_BASE_URL", text(box.source())},
                                                    {"GITHUB_ENV", text(box / "env")},
                                                    {"GITHUB_PATH", text(box / "path")},
                                                    {"GITHUB_OUTPUT", text(box / "output")}});
    CHECK(action == exits(0, {"nvcc will use"}));
    CHECK_THAT(file_text(box / "env"), contains("\nNVCC_CCBIN=" + ours + '\n'));
}

TEST_CASE_METHOD(
    Compilers, "a release that clashes with glibc gets a header, and so does an earlier minictk's toolkit") {
    const auto header = [&](const std::string& prefix) {
        return box.work() / prefix / "include/bits/mathcalls.h";
    };
    for (const auto* version : {"13.4.1", "13.0.2", "12.4.1"}) install(version, 13);
    CHECK_FALSE(present(header("13.4.1")));
    CHECK_THAT(file_text(header("13.0.2")), contains("define rsqrt ") && !contains("sinpi"));
    CHECK_THAT(file_text(header("12.4.1")),
               contains("define rsqrt ") && contains("define sinpi ") && contains("define cospi "));

    put_file(box.work() / "minictk.toml", "cuda = \"12.4.1\"\ncomponents = \"nvcc\"\n");
    const Strings source{"--base-url", text(box.source())};
    REQUIRE(run(Strings{"install"} + source) == exits(0));
    const auto state = [&] {
        return std::pair(snapshot(box.prefix()).without(".minictk").without("include/bits"),
                         file_text(header("cuda_toolkit")));
    };
    const auto whole = state();
    for (const auto& command : {Strings{"install"}, Strings{"env"}, Strings{"verify", "--repair"}}) {
        // An earlier minictk wrote neither the file nor its entry.
        auto receipt = file_text(box.prefix() / ".minictk/receipt.json");
        const auto entry = receipt.find("include/bits/mathcalls.h");
        const auto start = receipt.rfind('{', entry);
        put_file(box.prefix() / ".minictk/receipt.json",
                 receipt.erase(start, receipt.find("},", entry) + 2 - start));
        edit_file(box.prefix() / ".minictk/receipt.json", "\"layout\"", "\"unknown\"");
        std::filesystem::remove_all(header("cuda_toolkit").parent_path());
        CHECK(run({"verify"}) == exits(0));
        CHECK(run(command + Strings{"--offline", "--no-cache", "--base-url", "nowhere"}) == exits(0));
        CHECK(state() == whole);
    }
    flip_byte(header("cuda_toolkit"));
    CHECK(run({"verify"}) == exits(3, {"mathcalls.h"}));
    CHECK(run(Strings{"verify", "--repair"} + source) == exits(0));
    CHECK(state() == whole);
}

}  // namespace minictk::test
