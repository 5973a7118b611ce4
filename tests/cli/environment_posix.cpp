#include <fmt/format.h>

#include "support/all.hpp"

namespace minictk::test {
namespace {

struct Toolkit {
    Toolkit() {
        box.publish(MockRelease::toolkit());
        REQUIRE(box.install({"-c", "nvcc", "-p", prefix}) == exits(0));
    }

    Sandbox box;
    std::string prefix = text(box.work() / R"x(it's "$(touch ran)" `touch ran` $HOME \n * ;& é)x");
};

constexpr auto show =
    R"(printf '%s\n' "$CUDA_PATH" "$CUDA_HOME" "$CUDAToolkit_ROOT" "$PATH" "$LD_LIBRARY_PATH"; nvcc)";

}  // namespace

TEST_CASE_METHOD(Toolkit, "env and run give the same environment whatever the prefix is called", "[manage]") {
    const std::string libraries = GENERATE("", "/old/lib");
    const Launch launch{
        .env = {{"PATH", "/usr/bin:/bin"}, {"LD_LIBRARY_PATH", libraries}, {"CUDA_HOME", "/old"}}};
    const auto expected = fmt::format("{0}\n{0}\n{0}\n{0}/bin:/usr/bin:/bin\n{0}/lib64{1}\n13.0.2\n", prefix,
                                      libraries.empty() ? "" : ":" + libraries);

    const auto script = box.run({"env", "--shell", "sh", "-p", prefix});
    REQUIRE(script == exits(0));
    const Strings evaluate{"-euc", R"(eval "$1"; exec sh -c "$2")", "sh", script.out, show};
    CHECK(Process("/bin/sh", evaluate, box.complete(launch)).wait().out == expected);
    CHECK(box.run({"run", "-p", prefix, "--", "sh", "-c", show}, launch).out == expected);
    CHECK_FALSE(present(box.work() / "ran"));
}

TEST_CASE_METHOD(Toolkit, "run passes on arguments and the exit code", "[manage]") {
    const Strings run{"run", "-p", prefix, "--"};
    CHECK(box.run(run + Strings{"nvcc"}).out == "13.0.2\n");
    CHECK(box.run(run + Strings{"printf", "<%s>", "a b", "", "--json", "-p", "x,y", "[z]", "--"}).out ==
          "<a b><><--json><-p><x,y><[z]><-->");
    CHECK(box.run(run + Strings{"sh", "-c", "exit 42"}) == exits(42));
    CHECK(box.run(run + Strings{"no-such-program"}) == exits(1, {"no-such-program"}));
    CHECK(box.run(run) == exits(2));
}

TEST_CASE_METHOD(Toolkit, "env refuses a prefix that PATH cannot hold", "[manage]") {
    const auto moved = box.work() / GENERATE("a:b", "a\nb");
    std::filesystem::rename(prefix, moved);
    const auto result = box.run({"env", "-p", text(moved)});
    CHECK(result == exits(1, {"PATH"}));
    CHECK(result.out.starts_with("false "));
}

TEST_CASE_METHOD(Toolkit, "verify and owner know links and the executable bit", "[manage]") {
    namespace fs = std::filesystem;
    const Path root = prefix;
    const auto whole = snapshot(root);
    CHECK(box.run({"owner", "-p", prefix, "lib/libcudart.so"}).out == "cuda_cudart\n");
    fs::permissions(root / "bin/nvcc", fs::perms(0644));
    fs::remove(root / "lib64/libcudart.so");
    fs::create_symlink("libcudart_static.a", root / "lib64/libcudart.so");
    // The same bytes, but by way of a link that leads out of the prefix.
    fs::rename(root / "include/cuda_crt.h", box / "outside.h");
    fs::create_symlink(box / "outside.h", root / "include/cuda_crt.h");

    CHECK(box.run({"verify", "-p", prefix}) ==
          exits(3, {"bin/nvcc", "lib64/libcudart.so", "include/cuda_crt.h"}));
    CHECK(box.run({"verify", "-p", prefix, "--repair", "--mirror", text(box.source())}) == exits(0));
    CHECK(snapshot(root) == whole);
    CHECK(present(box / "outside.h"));
}

}  // namespace minictk::test
