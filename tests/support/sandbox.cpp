#include "support/sandbox.hpp"

#include <algorithm>

#include "base/sys/process.hpp"
#include "support/guard.hpp"
#include "support/places.hpp"

namespace minictk::test {
namespace {

/// What a program needs in order to start at all, and the settings of sanitizers and coverage tools.
bool is_inherited(const std::string& name) {
    return name == "PATH" || name == "SYSTEMROOT" || name == "LD_LIBRARY_PATH" || name.starts_with("WINE") ||
           name.ends_with("SAN_OPTIONS") || name.starts_with("GCOV_") || name == "LLVM_PROFILE_FILE";
}

}  // namespace

Strings operator+(Strings first, const Strings& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Sandbox::Sandbox() {
    for (const auto* name : {"home", "work", "source", "tmp"})
        std::filesystem::create_directory(root_ / name);
}

void Sandbox::publish(const MockRelease& release) {
    release.publish(source());
    if (release.product() == "cuda") version_ = release.version();
}

Launch Sandbox::complete(Launch launch) const {
    if (launch.cwd.empty()) launch.cwd = work();
    for (const auto& [name, value] : sys::environment()) {
        if (is_inherited(name)) launch.env.emplace(name, value);
    }
    launch.env.emplace("MINICTK_CACHE_DIR", text(cache()));
    // So a changed prefix can be compared with a fresh one, times and all.
    launch.env.emplace("SOURCE_DATE_EPOCH", std::to_string(archive_time));
    launch.env.emplace("HOME", text(home()));
    launch.env.emplace("TMPDIR", text(root_ / "tmp"));
    if (sys::on_windows) {
        launch.env.emplace("USERPROFILE", text(home()));
        launch.env.emplace("LOCALAPPDATA", text(home() / "AppData" / "Local"));
        launch.env.emplace("TMP", text(root_ / "tmp"));
    }
    return launch;
}

std::unique_ptr<Process> Sandbox::start(const Strings& arguments, const Launch& launch) const {
    // These fetch only where there is a project or --cuda, and most of their tests have no need of a source.
    auto guarded = launch;
    if (!arguments.empty() && (arguments[0] == "run" || arguments[0] == "env") &&
        !stays_here(arguments, launch.env))
        guarded.env["MINICTK_OFFLINE"] = "1";
    require_local(arguments, guarded.env);
    return std::make_unique<Process>(program(), arguments, complete(guarded));
}

Result Sandbox::run(const Strings& arguments, const Launch& launch) const {
    return start(arguments, launch)->wait();
}

Strings Sandbox::install_command(const Strings& flags) const {
    const auto names_source = [](auto& flag) {
        return flag.starts_with("--base-url") || flag.starts_with("--mirror");
    };
    const bool has_source = std::any_of(flags.begin(), flags.end(), names_source);
    return Strings{"install", version_} + (has_source ? Strings{} : Strings{"--base-url", text(source())}) +
           flags;
}

Strings Sandbox::installed(const Path& folder) const {
    Strings components;
    for (const auto& name : names_in((folder.empty() ? prefix() : folder) / "include")) {
        if (name.ends_with(".h")) components.push_back(name.substr(0, name.size() - 2));
    }
    return components;
}

}  // namespace minictk::test
