#include "cli/output/text.hpp"

#include <algorithm>

#include "base/sys/path.hpp"
#include "base/text/text.hpp"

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

/// As `leave_previous`, for the host compiler. One that the user has named since then stays.
std::string leave_compiler(std::string_view shell) {
    const std::string line =
        shell == "sh"
            ? R"sh(if [ -n "${RECORD:-}" ]; then [ "$RECORD" != "NVCC_CCBIN=${NVCC_CCBIN:-}" ] || unset NVCC_CCBIN; )sh"
              R"sh(case "${FLAGS:-} " in *"$RECORD "*) FLAGS="$FLAGS "; FLAGS="${FLAGS%%"$RECORD "*}${FLAGS#*"$RECORD "}"; )sh"
              R"sh(FLAGS="${FLAGS% }"; [ -n "$FLAGS" ] || unset FLAGS;; esac; unset RECORD; fi;)sh"
        : shell == "fish"
            ? R"(if test -n "$RECORD"; test "$RECORD" = "NVCC_CCBIN=$NVCC_CCBIN"; and set -e NVCC_CCBIN; )"
              R"(set -gx FLAGS (string replace -- "$RECORD " "" "$FLAGS " | string trim); test -n "$FLAGS"; or set -e FLAGS; set -e RECORD; end)"
            : R"(if ($env:RECORD) { if ($env:RECORD -ceq "NVCC_CCBIN=$env:NVCC_CCBIN") { $env:NVCC_CCBIN = $null }; )"
              R"($env:FLAGS = "$env:FLAGS ".Replace("$env:RECORD ", '').Trim(); if (!$env:FLAGS) { $env:FLAGS = $null }; $env:RECORD = $null })";
    return replace_all(replace_all(line, "FLAGS", "NVCC_PREPEND_FLAGS"), "RECORD",
                       Environment::compiler_record) +
           '\n';
}

std::string set_line(const std::string& name, const std::string& word, std::string_view shell) {
    return shell == "sh"     ? fmt::format("export {}={}\n", name, word)
           : shell == "fish" ? fmt::format("set -gx {} {}\n", name, word)
                             : fmt::format("$env:{} = {}\n", name, word);
}

}  // namespace

std::string quote(std::string text, std::string_view shell) {
    if (shell == "sh") return '\'' + replace_all(text, "'", "'\\''") + '\'';
    if (shell == "fish") return '\'' + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + '\'';
    const auto is_ascii = [](unsigned char c) { return c < 0x80; };
    text = '\'' + replace_all(text, "'", "''") + '\'';
    if (std::ranges::all_of(text, is_ascii)) return text;
    // PowerShell decodes a pipe with the console's code page, and takes typographic quotes for quotes.
    std::string escaped;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        escaped += is_ascii(byte) && c != '%' ? std::string(1, c) : fmt::format("%{:02X}", byte);
    }
    return fmt::format("([Uri]::UnescapeDataString({}))", escaped);
}

std::string unset_script(std::string_view shell) {
    std::string removals;
    for (const char* name : {"CUDA_PATH", "CUDA_HOME", "CUDAToolkit_ROOT", Environment::record}) {
        removals += shell == "sh"     ? fmt::format("unset {}; ", name)
                    : shell == "fish" ? fmt::format("set -e {}; ", name)
                                      : fmt::format("$env:{} = $null; ", name);
    }
    return leave_previous(shell, removals) + leave_compiler(shell);
}

std::string shell_script(const Environment& environment, std::string_view shell) {
    auto text = leave_previous(shell, "") + leave_compiler(shell);
    std::vector<std::string> added;
    for (const auto& [name, folders] : environment.prepend) {
        for (const auto& folder : folders) {
            const auto spelt = shell == "powershell" ? folder : for_posix_shell(folder);
            if (!is_among(spelt, added)) added.push_back(spelt);
        }
    }
    auto values = environment.set;
    values.emplace_back(Environment::record, join(added, shell == "powershell" ? sys::path_separator : ":"));
    const auto& compiler = environment.host_compiler;
    if (!compiler.empty()) values.emplace_back(Environment::compiler_record, compiler);
    if (compiler.starts_with("NVCC_CCBIN="))
        values.emplace_back("NVCC_CCBIN", compiler.substr(compiler.find('=') + 1));
    for (const auto& [name, value] : values) text += set_line(name, quote(value, shell), shell);
    if (compiler.starts_with('-')) {
        text += set_line(
            "NVCC_PREPEND_FLAGS",
            quote(compiler, shell) + (shell == "sh"     ? R"("${NVCC_PREPEND_FLAGS:+ $NVCC_PREPEND_FLAGS}")"
                                      : shell == "fish" ? R"(" $NVCC_PREPEND_FLAGS")"
                                                        : R"( + " $env:NVCC_PREPEND_FLAGS")"),
            shell);
    }
    for (const auto& [name, folders] : environment.prepend) text += prepend_line(name, folders, shell);
    return text;
}

}  // namespace minictk::cli
