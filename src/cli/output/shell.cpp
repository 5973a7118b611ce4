#include "cli/output/text.hpp"

#include <algorithm>

#include "base/sys/path.hpp"
#include "base/text/text.hpp"

namespace minictk::cli {
namespace {

/// On Windows, turns C:\folder into /c/folder, which is how Git Bash spells PATH.
std::string for_posix_shell(const std::string& folder) {
    if (!sys::on_windows) return folder;
    const auto slashed = replace_all(folder, "\\", "/");
    return slashed.size() > 1 && slashed[1] == ':' ? '/' + lowercase(slashed.substr(0, 1)) + slashed.substr(2)
                                                   : slashed;
}

// The logic of `environment::deactivated`, in each shell's language. The shell does this work, so that a
// saved script is correct whenever it is run. Each @ is replaced by a prefix that keeps the script's
// variables apart from the user's.
constexpr std::string_view undo_in_sh = R"sh(
minictk_undo() {
  for @name; do
    eval "@value=\${$@name-} @added=\${MINICTK_ADDED_$@name-} @set=\${MINICTK_SET_$@name-} @old=\${MINICTK_OLD_$@name-}";
    while [ -n "$@added" ]; do
      case $@name in *PATH) @s=: @item=${@added%%:*};; *) @s=' ' @item=$@added;; esac;
      @added=${@added#"$@item"}; @added=${@added#:}; @item=$@s$@item$@s; @value=$@s$@value$@s;
      case $@value in *"$@item"*) @value=${@value%%"$@item"*}$@s${@value#*"$@item"};; esac;
      @value=${@value#"$@s"}; @value=${@value%"$@s"}; export "$@name=$@value";
    done;
    if [ "$@value" = "$@set" ]; then unset "$@name"; [ -z "$@old" ] || export "$@name$@old"; fi;
    unset "MINICTK_ADDED_$@name" "MINICTK_SET_$@name" "MINICTK_OLD_$@name";
  done;
  unset MINICTK_EDITS @name @value @added @set @old @s @item;
};
eval "minictk_undo ${MINICTK_EDITS-}"; unset -f minictk_undo;)sh";

constexpr std::string_view undo_in_fish = R"fish(
begin; set -l @name; set -l @item;
  for @name in (string split -n ' ' -- "$MINICTK_EDITS");
    set -l @added MINICTK_ADDED_$@name; set -l @set MINICTK_SET_$@name; set -l @old MINICTK_OLD_$@name;
    if string match -q '*PATH' $@name;
      for @item in $$@added; set -l @at (contains -i -- $@item $$@name); and set -e $@name"[$@at]"; end;
    else if test -n "$$@added";
      set -gx $@name (string replace -- " $$@added " ' ' " $$@name " | string trim);
    end;
    if test "$$@name" = "$$@set";
      set -e $@name; test -z "$$@old"; or set -gx $@name (string sub -s 2 -- "$$@old" | string collect);
    end;
    set -e $@added; set -e $@set; set -e $@old;
  end;
  set -e MINICTK_EDITS; true;
end)fish";

constexpr std::string_view undo_in_powershell = R"ps(
& { foreach ($name in -split "$env:MINICTK_EDITS" -ne '') {
  $names = '', 'MINICTK_ADDED_', 'MINICTK_SET_', 'MINICTK_OLD_' | ForEach-Object { "$_$name" };
  $value, $added, $set, $old = $names | ForEach-Object { "$([Environment]::GetEnvironmentVariable($_))" };
  $s = if ($name.EndsWith('PATH')) { "$([IO.Path]::PathSeparator)" } else { ' ' };
  foreach ($item in $(if ($s -eq ' ') { $added } else { $added.Split($s) }) | Where-Object { $_ }) {
    $value = [regex]::new([regex]::Escape("$s$item$s")).Replace("$s$value$s", $s, 1).Trim($s) };
  if ($value -ceq $set) { $value = $old -replace '^=' };
  $names | ForEach-Object { Remove-Item "env:$_" -ErrorAction Ignore };
  if ($value) { [Environment]::SetEnvironmentVariable($name, $value) } };
  $env:MINICTK_EDITS = $null })ps";

std::string set_line(const std::string& name, const std::string& word, std::string_view shell) {
    return shell == "sh"     ? fmt::format("export {}={}\n", name, word)
           : shell == "fish" ? fmt::format("set -gx {} {}\n", name, word)
                             : fmt::format("$env:{} = {}\n", name, word);
}

/// Returns a shell expression that gives "=" followed by the variable's value, or an empty string if the
/// variable is not set.
std::string old_value(const std::string& name, std::string_view shell) {
    return replace_all(shell == "sh"     ? R"("${NAME+=$NAME}")"
                       : shell == "fish" ? R"((set -q NAME; and string collect -- "=$NAME"))"
                                         : R"(if ($env:NAME) { "=$env:NAME" })",
                       "NAME", name);
}

/// Returns a shell expression for the variable's value with the edit's items added before and after it.
std::string extended_value(const environment::Edit& edit, const std::string& separator,
                           std::string_view shell) {
    const auto front = quote(join(edit.front, separator), shell);
    const auto back = quote(join(edit.back, separator), shell);
    if (shell == "powershell")
        return fmt::format("({}, $env:{}, {} | Where-Object {{ $_ }}) -join '{}'", front, edit.name, back,
                           separator);
    if (shell == "fish")
        return fmt::format("(string join '{}' -- (string match -v '' -- {} ${} {}))", separator, front,
                           edit.name, back);
    if (edit.front.empty()) return fmt::format(R"("${{{0}:+${{{0}}}{1}}}"{2})", edit.name, separator, back);
    return fmt::format(R"({2}"${{{0}:+{1}${0}}}"{3})", edit.name, separator, front,
                       edit.back.empty() ? "" : "'" + separator + "'" + back);
}

}  // namespace

std::string quote(std::string text, std::string_view shell) {
    if (shell == "sh") return quoted_for_sh(text);
    if (shell == "fish") return '\'' + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + '\'';
    const auto is_ascii = [](unsigned char c) { return c < 0x80; };
    text = '\'' + replace_all(text, "'", "''") + '\'';
    if (std::ranges::all_of(text, is_ascii)) return text;
    // Text that is not ASCII is percent-encoded, because PowerShell decodes a pipe with the console's code
    // page, and treats typographic quotes as quotes.
    std::string escaped;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        escaped += is_ascii(byte) && c != '%' ? std::string(1, c) : fmt::format("%{:02X}", byte);
    }
    return fmt::format("([Uri]::UnescapeDataString({}))", escaped);
}

std::string unset_script(std::string_view shell) {
    const auto code = shell == "sh" ? undo_in_sh : shell == "fish" ? undo_in_fish : undo_in_powershell;
    return replace_all(join(split(code, " \n"), " "), "@", "minictk_") + '\n';
}

std::string modulefile(const environment::Activation& activation, const std::string& title) {
    // Lmod may read the file as Latin-1, and then writes UTF-8.
    constexpr std::string_view decode_for_lmod =
        "proc minictk_text {text} {\n"
        "    if {![info exists ::ModuleTool] || $::ModuleTool ne {Lmod} || [string length \xC3\xA9] == 1} "
        "{return $text}\n"
        "    return [encoding convertfrom utf-8 $text]\n"
        "}\n";
    const auto word = [](std::string text) {
        for (const std::string special : {"\\", "\"", "$", "[", "]", "{", "}"})
            text = replace_all(text, special, '\\' + special);
        const bool is_ascii = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
        return is_ascii ? '"' + text + '"' : "[minictk_text \"" + text + "\"]";
    };
    auto text = fmt::format("module-whatis {}\n", word(title));
    for (const auto& edit : activation.edits) {
        if (edit.value) text += fmt::format("setenv {} {}\n", edit.name, word(*edit.value));
        for (const auto& [command, items] :
             {std::pair("prepend-path", edit.front), std::pair("append-path", edit.back)}) {
            if (items.empty()) continue;
            // Flags are separated by a tab. With a space as the separator, the module system would split them
            // into words and drop repeated words, such as -Xlinker.
            text += fmt::format("{} {}{} {}\n", command, edit.is_search_path() ? "" : "-d \"\\t\" ",
                                edit.name, word(join(items, edit.separator())));
        }
    }
    if (text.find("[minictk_text ") != std::string::npos) text.insert(0, decode_for_lmod);
    return "#%Module\n" + text;
}

std::string shell_script(const environment::Activation& activation, std::string_view shell) {
    namespace record = environment::record;
    auto text = unset_script(shell) + set_line(record::edits, quote(activation.names(), shell), shell);
    for (auto edit : activation.edits) {
        if (edit.value) {
            text += set_line(record::old + edit.name, old_value(edit.name, shell), shell);
            for (const auto& name : {record::set + edit.name, edit.name})
                text += set_line(name, quote(*edit.value, shell), shell);
        }
        if (edit.added().empty()) continue;
        std::string separator(edit.separator());
        if (edit.is_search_path() && shell != "powershell") {
            separator = ":";
            std::ranges::transform(edit.front, edit.front.begin(), for_posix_shell);
        }
        text += set_line(record::added + edit.name, quote(join(edit.added(), separator), shell), shell);
        text += set_line(edit.name, extended_value(edit, separator, shell), shell);
    }
    // fish's `set` keeps the status of the command before it, which may be a test that was false.
    return shell == "fish" ? text + "true\n" : text;
}

}  // namespace minictk::cli
