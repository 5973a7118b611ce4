#include "cli/shell.hpp"

#include <algorithm>

#include "sys/path.hpp"
#include "text/text.hpp"

namespace minictk::cli {
namespace {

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
                           quote(join(folders, sys::path_separator), shell), sys::path_separator);
    }
    std::transform(folders.begin(), folders.end(), folders.begin(), for_posix_shell);
    const auto front = quote(join(folders, ":"), shell);
    return shell == "sh" ? fmt::format("export {0}={1}\"${{{0}:+:${0}}}\"\n", name, front)
                         : fmt::format("set -gx {0} {1} (string match -v '' -- ${0})\n", name, front);
}

}  // namespace

std::string shell_script(const Environment& environment, std::string_view shell) {
    std::string text;
    for (const auto& [name, value] : environment.set) {
        const auto quoted = quote(value, shell);
        text += shell == "sh"     ? fmt::format("export {}={}\n", name, quoted)
                : shell == "fish" ? fmt::format("set -gx {} {}\n", name, quoted)
                                  : fmt::format("$env:{} = {}\n", name, quoted);
    }
    for (const auto& [name, folders] : environment.prepend) text += prepend_line(name, folders, shell);
    return text;
}

}  // namespace minictk::cli
