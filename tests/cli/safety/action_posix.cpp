#include "cli/safety/workspace.hpp"

namespace minictk::test {

TEST_CASE_METHOD(Workspace, "the action does not replace a folder that holds the user's files", "[safety]") {
    const auto folder = box.work() / "third_party";
    const std::map<std::string, std::string> inputs{{"INPUT_CUDA_PATH", "third_party"},
                                                    {"INPUT_CUDA_VERSION", "13.0.2"},
                                                    {"INPUT_CUDA_COMPONENTS", "nvfatbin"}};
    const bool has_toolkit = GENERATE(false, true);
    CAPTURE(has_toolkit);
    if (has_toolkit) REQUIRE(install({"-c", "nvrtc", "-p", text(folder)}, "12.8.1") == exits(0));
    put_file(folder / "lib.c", "mine");
    CHECK(action("work", inputs) == exits(1, {"did not install", "lib.c"}));
    REQUIRE(present(folder / "lib.c"));
    CHECK(file_text(folder / "lib.c") == "mine");

    fs::remove(folder / "lib.c");
    CHECK(action("work", inputs) == exits(0));
    CHECK(box.installed(folder) == Strings{"libnvfatbin"});
}

TEST_CASE_METHOD(Workspace, "the action exports a project's variables and follows library-path", "[safety]") {
    const bool sets_library_path = GENERATE(false, true);
    write("a", {"cudart"}, fmt::format("library-path = {}\n[env]\nCUDAARCHS = '80'\n", sets_library_path));
    REQUIRE(action("a") == exits(0));
    REQUIRE(run("a", {"env", "--shell", "github"},
                {.env = {{"GITHUB_ENV", text(box / "by-env")}, {"GITHUB_PATH", text(box / "path")}}}) ==
            exits(0));
    for (const std::string name : {"env", "by-env"}) {
        const auto exported = "\n" + file_text(box / name);
        CAPTURE(name, exported);
        CHECK_THAT(exported, contains("\nCUDAARCHS=80\n"));
        CHECK((exported.find("\nLD_LIBRARY_PATH=") != std::string::npos) == sets_library_path);
    }
}

}  // namespace minictk::test
