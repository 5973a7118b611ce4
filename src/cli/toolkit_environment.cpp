#include "cli/toolkit_environment.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sys/folder.hpp"
#include "text/text.hpp"

namespace minictk::cli {
namespace {

constexpr std::string_view separator = sys::on_windows ? ";" : ":";

/// Git Bash keeps its PATH as /c/folder.
std::string for_posix_shell(const std::string& folder) {
    if (!sys::on_windows) return folder;
    const auto slashed = replace_all(folder, "\\", "/");
    return slashed.size() > 1 && slashed[1] == ':' ? '/' + lowercase(slashed.substr(0, 1)) + slashed.substr(2)
                                                   : slashed;
}

std::string quote(std::string text, std::string_view shell) {
    if (shell == "sh") return '\'' + replace_all(text, "'", "'\\''") + '\'';
    if (shell == "fish") return '\'' + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + '\'';
    // PowerShell takes the typographic single quotes for quotes too.
    for (const std::string mark : {"'", "\xE2\x80\x98", "\xE2\x80\x99", "\xE2\x80\x9A", "\xE2\x80\x9B"}) {
        text = replace_all(text, mark, mark + mark);
    }
    return '\'' + text + '\'';
}

std::string prepend_line(const std::string& name, std::vector<std::string> folders, std::string_view shell) {
    if (shell == "powershell") {
        return fmt::format("$env:{0} = (@({1}, $env:{0}) | Where-Object {{ $_ }}) -join '{2}'\n", name,
                           quote(join(folders, separator), shell), separator);
    }
    std::transform(folders.begin(), folders.end(), folders.begin(), for_posix_shell);
    const auto front = quote(join(folders, ":"), shell);
    return shell == "sh" ? fmt::format("export {0}={1}\"${{{0}:+:${0}}}\"\n", name, front)
                         : fmt::format("set -gx {0} {1} (string match -v '' -- ${0})\n", name, front);
}

}  // namespace

ToolkitEnvironment::ToolkitEnvironment(const sys::Path& root, const Receipt& receipt) {
    const auto home = sys::text(root);
    if (!is_plain_text(home) || home.find(separator) != std::string::npos) {
        throw Error(
            ErrorKind::failure,
            fmt::format("{} cannot go on PATH: it has a '{}' or a control character", home, separator),
            "move the toolkit to another folder");
    }
    set = {{"CUDA_PATH", home}, {"CUDA_HOME", home}, {"CUDAToolkit_ROOT", home}};
    prepend = {{"PATH", {sys::text(root / "bin")}}};
    if (!receipt.platform.is_windows()) {
        prepend.push_back({"LD_LIBRARY_PATH", {sys::text(root / "lib64")}});
        return;
    }
    set.emplace_back(fmt::format("CUDA_PATH_V{}_{}", receipt.cuda.number(0), receipt.cuda.number(1)), home);
    const auto libraries = root / "bin" / (receipt.platform.name == "win-arm64" ? "arm64" : "x64");
    if (sys::status(libraries).is_folder()) prepend[0].second.push_back(sys::text(libraries));
}

sys::Environment ToolkitEnvironment::applied_to(sys::Environment environment) const {
    for (const auto& [name, value] : set) {
        if (sys::on_windows)
            std::erase_if(environment, [key = lowercase(name)](const auto& other) {
                return lowercase(other.first) == key;
            });
        environment[name] = value;
    }
    for (auto [name, folders] : prepend) {
        const auto ours = static_cast<std::ptrdiff_t>(folders.size());
        for (auto& folder : split(environment[name], separator)) {
            if (std::count(folders.begin(), folders.begin() + ours, folder) == 0)
                folders.push_back(std::move(folder));
        }
        environment[name] = join(folders, separator);
    }
    return environment;
}

std::string ToolkitEnvironment::script(std::string_view shell) const {
    std::string text;
    for (const auto& [name, value] : set) {
        const auto quoted = quote(value, shell);
        text += shell == "sh"     ? fmt::format("export {}={}\n", name, quoted)
                : shell == "fish" ? fmt::format("set -gx {} {}\n", name, quoted)
                                  : fmt::format("$env:{} = {}\n", name, quoted);
    }
    for (const auto& [name, folders] : prepend) text += prepend_line(name, folders, shell);
    return text;
}

}  // namespace minictk::cli
