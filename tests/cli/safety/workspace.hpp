#pragma once

#include <unistd.h>

#include "base/text/text.hpp"
#include "support/all.hpp"
#include "support/privileges_posix.hpp"
#include "support/served.hpp"

namespace minictk::test {

namespace fs = std::filesystem;

/// A fixture with two served releases, one cache, and projects in folders of their own names.
struct Workspace : Served {
    Workspace() {
        for (const auto* version : {"12.8.1", "13.0.2"}) box.publish(MockRelease::toolkit(version));
    }

    [[nodiscard]] Path project_file(const std::string& project) const {
        return box / project / "minictk.toml";
    }
    [[nodiscard]] Path lock_file(const std::string& project) const { return box / project / "minictk.lock"; }

    /// Writes a project's file. `more` is appended as it is.
    void write(const std::string& project, const Strings& components, const std::string& more = {},
               const std::string& version = "13.0.2") const {
        put_file(project_file(project), fmt::format("cuda = \"{}\"\ncomponents = [\"{}\"]\n{}", version,
                                                    join(components, "\", \""), more));
    }
    /// Starts in the project's folder, with the server as the source unless `launch` names another.
    [[nodiscard]] Launch in(const std::string& project, Launch launch = {}) const {
        launch.cwd = box / project;
        launch.env.insert({{"MINICTK_BASE_URL", server.url()}, {"PATH", "/usr/bin:/bin"}});
        return launch;
    }
    Result run(const std::string& project, const Strings& arguments, const Launch& launch = {}) const {
        return box.run(arguments, in(project, launch));
    }
    /// Brings the project's toolkit up to date, and returns its folder.
    Path toolkit(const std::string& project, const Launch& launch = {}) const {
        return json(run(project, {"env", "--json"}, launch)).at("CUDA_PATH").string();
    }
    /// Starts a `run` whose command goes on until it is killed.
    [[nodiscard]] std::unique_ptr<Process> keep_running(const std::string& project,
                                                        const Strings& flags = {}) const {
        auto process =
            box.start(Strings{"run"} + flags + Strings{"--", "sh", "-c", "echo started >&2; exec sleep 600"},
                      in(project));
        wait_until([&] { return lines_with(process->err(), "started") > 0 || !process->running(); },
                   "the command to start");
        if (!process->running()) throw std::runtime_error(process->err());
        return process;
    }
    /// Runs the action's step with the project's folder as the workspace. It exports to `box / "env"`.
    Result action(const std::string& project, std::map<std::string, std::string> inputs = {}) const {
        inputs.insert({{"GITHUB_WORKSPACE", text(box / project)},
                       {"GITHUB_ENV", text(box / "env")},
                       {"GITHUB_PATH", text(box / "path")},
                       {"GITHUB_OUTPUT", text(box / "output")}});
        return run(project, {"action", "install"}, {.env = inputs});
    }

    /// Lines for `write`.
    static constexpr auto shared = "shared = true\n";
    static constexpr auto own_copy = "shared = false\n";
};

/// Changes the owner of `path` and of everything below it. Only root can.
inline void give_to(unsigned user, const Path& path) {
    if (::lchown(path.c_str(), user, user) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot give away " + text(path));
    if (!fs::is_directory(fs::symlink_status(path))) return;
    for (const auto& entry : fs::directory_iterator(path)) give_to(user, entry.path());
}

inline bool is_below(const Path& path, const Path& folder) {
    return text(path).starts_with(text(folder) + "/");
}

}  // namespace minictk::test

#define SKIP_WITHOUT_ROOT() \
    if (::geteuid() != 0) SKIP_TEST("only root can give a file to another user")
