#include "cli/output/text.hpp"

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

std::string prepend_line(const std::string& name, std::vector<std::string> folders, std::string_view shell) {
    if (shell == "powershell") {
        return fmt::format("$env:{0} = (@({1}, $env:{0}) | Where-Object {{ $_ }}) -join '{2}'\n", name,
                           quote(join(folders, sys::path_separator), shell), sys::path_separator);
    }
    std::ranges::transform(folders, folders.begin(), for_posix_shell);
    const auto front = quote(join(folders, ":"), shell);
    return shell == "sh" ? fmt::format("export {0}={1}\"${{{0}:+:${0}}}\"\n", name, front)
                         : fmt::format("set -gx {0} {1} (string match -v '' -- ${0})\n", name, front);
}

/// One line that, if a toolkit's folders are on record, takes one of each off every search path and then runs
/// `more`. The shell does this work, so that a script that was saved is right whenever it is read.
std::string leave_previous(std::string_view shell, std::string_view more) {
    std::string each_path;
    for (const std::string name : Environment::search_paths) {
        each_path += replace_all(
            shell == "sh" ? "minictk_drop NAME; "
            : shell == "fish"
                ? "for folder in (string split : -- $RECORD); set -l at (contains -i -- $folder $NAME); and "
                  "set -e NAME[$at]; end; "
                  "set -q NAME[1]; or set -e NAME; "
                : "$rest = [Collections.ArrayList]@(\"$env:NAME\".Split('SEPARATOR') | Where-Object { $_ }); "
                  "$env:RECORD.Split('SEPARATOR') | ForEach-Object { $rest.Remove($_) }; "
                  "$env:NAME = if ($rest.Count) { $rest -join 'SEPARATOR' } else { $null }; ",
            "NAME", name);
    }
    each_path += more;
    // In the function, $2 is the search path between colons, and $3 the folders that are still to be taken
    // off.
    const auto line =
        shell == "sh"
            ? R"sh(if [ -n "${RECORD:-}" ]; then minictk_drop() { eval "set -- $1 \":\${$1:-}:\" \"\$RECORD:\""; )sh"
              R"sh(while [ -n "$3" ]; do case $2 in *":${3%%:*}:"*) set -- "$1" "${2%%":${3%%:*}:"*}:${2#*":${3%%:*}:"}" "$3";; esac; )sh"
              R"sh(set -- "$1" "$2" "${3#*:}"; done; set -- "$1" "${2#:}"; )sh"
              R"sh(if [ -n "${2%:}" ]; then export "$1=${2%:}"; else unset "$1"; fi; }; )sh" +
                  each_path + "unset -f minictk_drop; fi;"
        : shell == "fish" ? "if test -n \"$RECORD\"; set -l folder; " + each_path + "true; end"
                          : "if ($env:RECORD) { & { " + each_path + "} }";
    return replace_all(replace_all(line, "RECORD", Environment::record), "SEPARATOR", sys::path_separator) +
           '\n';
}

}  // namespace

std::string quote(std::string text, std::string_view shell) {
    if (shell == "sh") return '\'' + replace_all(text, "'", "'\\''") + '\'';
    if (shell == "fish") return '\'' + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + '\'';
    // PowerShell takes the typographic single quotes for quotes too.
    for (const std::string mark : {"'", "\xE2\x80\x98", "\xE2\x80\x99", "\xE2\x80\x9A", "\xE2\x80\x9B"}) {
        text = replace_all(text, mark, mark + mark);
    }
    return '\'' + text + '\'';
}

std::string unset_script(std::string_view shell) {
    std::string removals;
    for (const char* name : {"CUDA_PATH", "CUDA_HOME", "CUDAToolkit_ROOT", Environment::record}) {
        removals += shell == "sh"     ? fmt::format("unset {}; ", name)
                    : shell == "fish" ? fmt::format("set -e {}; ", name)
                                      : fmt::format("$env:{} = $null; ", name);
    }
    return leave_previous(shell, removals);
}

std::string shell_script(const Environment& environment, std::string_view shell) {
    auto text = leave_previous(shell, "");
    std::vector<std::string> added;
    for (const auto& [name, folders] : environment.prepend) {
        for (const auto& folder : folders) {
            const auto spelt = shell == "powershell" ? folder : for_posix_shell(folder);
            if (!is_among(spelt, added)) added.push_back(spelt);
        }
    }
    auto values = environment.set;
    values.emplace_back(Environment::record, join(added, shell == "powershell" ? sys::path_separator : ":"));
    for (const auto& [name, value] : values) {
        const auto quoted = quote(value, shell);
        text += shell == "sh"     ? fmt::format("export {}={}\n", name, quoted)
                : shell == "fish" ? fmt::format("set -gx {} {}\n", name, quoted)
                                  : fmt::format("$env:{} = {}\n", name, quoted);
    }
    for (const auto& [name, folders] : environment.prepend) text += prepend_line(name, folders, shell);
    return text;
}

}  // namespace minictk::cli
