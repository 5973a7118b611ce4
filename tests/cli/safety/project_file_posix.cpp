#include <utility>

#include "cli/safety/workspace.hpp"

namespace minictk::test {
namespace {

/// `ascii` in UTF-16, after a byte order mark.
std::string as_utf16(const std::string& ascii, bool is_big_endian) {
    std::string bytes = is_big_endian ? "\xFE\xFF" : "\xFF\xFE";
    for (const char letter : ascii)
        bytes += is_big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
    return bytes;
}

}  // namespace

TEST_CASE_METHOD(Workspace, "a failed or interrupted add or remove takes back only its own edit",
                 "[safety]") {
    const auto command = GENERATE(Strings{"add", "cccl"}, Strings{"remove", "nvfatbin"});
    const bool is_interrupted = GENERATE(false, true);
    const bool is_replaced = GENERATE(false, true);
    CAPTURE(command, is_interrupted, is_replaced);
    write("a", {"nvfatbin"});
    toolkit("a");
    // NVRTC is locked but not yet installed, so both commands have to download it.
    write("a", {"nvrtc", "nvfatbin"});
    REQUIRE(run("a", {"lock"}) == exits(0));
    const auto file = project_file("a");
    const auto before = file_text(file);
    const auto locked = file_text(lock_file("a"));

    const std::string new_lines = "\n[env]\nCUDAARCHS = \"80;90\"  # saved during the download\n";
    const std::string other_branch = "cuda = \"12.8.1\"\ncomponents = [\"nvcc\"]\n";
    const auto save = [=] {
        put_file(file.parent_path() / "saved", is_replaced ? other_branch : file_text(file) + new_lines);
        fs::rename(file.parent_path() / "saved", file);
    };
    server.decide("cuda_nvrtc", [=, is_saved = false](const HttpRequest& /*request*/) mutable {
        if (!std::exchange(is_saved, true)) save();
        return is_interrupted ? Reply::stall_after(1) : Reply{.status = 404};
    });
    const auto process = box.start(command, in("a"));
    if (is_interrupted) {
        wait_until([&] { return lines_with(file_text(file), is_replaced ? "12.8.1" : "[env]") > 0; },
                   "the download to start");
        process->signal(Process::Signal::terminate);
    }
    CHECK(process->wait() == exits(is_interrupted ? 143 : 4));
    CHECK(file_text(file) == (is_replaced ? other_branch : before + new_lines));
    CHECK(file_text(lock_file("a")) == locked);
}

TEST_CASE_METHOD(Workspace, "root uses a project that belongs to the owner of the working folder",
                 "[safety]") {
    SKIP_WITHOUT_ROOT();
    REQUIRE(install({"-c", "nvcc"}, "12.8.1") == exits(0));
    write("a", {"nvcc"}, GENERATE(own_copy, shared));
    fs::create_directory(box / "a/src");
    give_to(nobody, box / "a");
    // As in a container whose image has another toolkit.
    const Launch image{.env = {{"CUDA_PATH", text(box.prefix())}}};
    for (const auto* folder : {"a", "a/src"}) {
        const auto result = run(folder, {"run", "--", "nvcc"}, image);
        CHECK(result.out == "13.0.2\n");
        CHECK_THAT(result.err, !contains("another user"));
    }
}

TEST_CASE_METHOD(Workspace, "an ordinary user can use a project file that belongs to root", "[safety]") {
    SKIP_WITHOUT_ROOT();
    write("a", {"nvcc"});
    const auto user = ordinary_user(box);
    give_to(0, project_file("a"));
    CHECK(run("a", {"run", "--", "nvcc"}, user).out == "13.0.2\n");
}

TEST_CASE_METHOD(Workspace, "a project file that belongs to any other user is an error", "[safety]") {
    SKIP_WITHOUT_ROOT();
    REQUIRE(install({"-c", "nvcc"}, "12.8.1") == exits(0));
    write("a", {"nvfatbin", "nvrtc"});
    fs::create_directory(box / "a/src");
    const std::string folder = GENERATE("a", "a/src");
    // From the subfolder, it is not enough that the file and its own folder have the same owner.
    give_to(nobody, box / "a");
    give_to(0, box / folder);
    give_to(nobody, project_file("a"));
    const auto before = snapshot(box / "a");
    const Launch image{.env = {{"CUDA_PATH", text(box.prefix())}}};
    server.reset();

    for (const std::string command : {"run -- true", "env", "install", "lock", "add cccl", "remove nvrtc",
                                      "list", "verify", "cache-key", "mirror -o out"})
        CHECK(run(folder, split(command, " "), image) == exits(1, {"minictk.toml", "another user", "hint:"}));
    CHECK(action(folder) == exits(1, {"another user"}));
    CHECK(snapshot(box / "a") == before);
    CHECK(server.count() == 0);
}

TEST_CASE_METHOD(Workspace, "a password in a project's mirror is hidden even if the scheme is missing",
                 "[safety]") {
    write("a", {"nvfatbin"}, "mirrors = ['me:SECRET@127.0.0.1/cuda']\n");
    const auto result = box.run({"run", "--offline", "--allow-unpinned", "--", "true"}, {.cwd = box / "a"});
    CHECK(result.exit_code != 0);
    CHECK_THAT(result.out + result.err, !contains("SECRET"));
}

TEST_CASE_METHOD(Workspace, "add and remove keep a project file in UTF-16", "[safety]") {
    const bool is_big_endian = GENERATE(false, true);
    const auto naming = [&](const std::string& components) {
        return as_utf16("cuda = \"13.0.2\"\r\ncomponents = [" + components + "]\r\n", is_big_endian);
    };
    put_file(project_file("a"), naming(R"("nvfatbin")"));
    REQUIRE(run("a", {"add", "nvrtc"}) == exits(0));
    CHECK(file_text(project_file("a")) == naming(R"("nvfatbin", "nvrtc")"));
    REQUIRE(run("a", {"remove", "nvrtc"}) == exits(0));
    CHECK(file_text(project_file("a")) == naming(R"("nvfatbin")"));
}

TEST_CASE_METHOD(Workspace, "a project's list of more than 5000 items is refused", "[safety]") {
    write("a", Strings(5000, "nvfatbin") + Strings{"nvrtc"});
    const auto before = sha256_hex(file_text(project_file("a")));
    for (const std::string command : {"env", "add cccl", "remove nvfatbin"}) {
        const auto result = run("a", split(command, " "));
        CHECK(result == exits(2));
        CHECK_THAT(result.err, contains("5000") || contains("5,000"));
    }
    CHECK(sha256_hex(file_text(project_file("a"))) == before);
}

}  // namespace minictk::test
