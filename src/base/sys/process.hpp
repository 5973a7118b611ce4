#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "base/sys/path.hpp"
#include "minictk/options.hpp"

// This process and its children. The functions that change this process are only for `cli/`, and not
// for the library.
namespace minictk::sys {

/// This process's variables. On Windows, where names ignore case, the names are in upper case.
Variables environment();
/// The variable's value; empty if it is not set.
inline std::string variable(const Variables& environment, std::string_view name) {
    const auto found = environment.find(name);
    return found != environment.end() ? found->second : std::string();
}
/// Returns the folder for temporary files, according to `environment`.
inline Path temporary_folder(const Variables& environment) {
    const auto named = variable(environment, on_windows ? "TMP" : "TMPDIR");
    return !named.empty() ? native(named) : Path(on_windows ? "." : "/tmp");
}
/// The arguments after the program's name, in UTF-8.
std::vector<std::string> arguments(int argc, char** argv);

/// Prepares the process, and returns the flag that is set on Ctrl-C or a request to terminate. It also sets
/// the process's time zone to UTC, since the times in a zip have no zone and are read as local time.
const std::atomic<bool>& start_process();
/// Returns the exit code that tells a shell which signal interrupted the process.
int interrupted_exit_code();
/// Ends the process as `kill -9` would.
[[noreturn]] void crash();

enum class Stream { out, err };
/// False if the bytes could not be written.
bool write(Stream stream, std::string_view utf8);
bool is_terminal(Stream stream);
/// Returns the width of the terminal on standard error. Returns nothing if that is not a terminal, or does
/// not support escape sequences.
std::optional<unsigned> terminal_width();
/// Looks `name` up on the `PATH` of `environment`. A name that includes a folder is checked as it is.
std::optional<Path> find_program(const std::string& name, const Variables& environment);

struct Finished {
    int exit_code = 0;
    std::string output;  ///< standard output and error together
};
Finished run_captured(const Path& program, const std::vector<std::string>& arguments,
                      const Variables& environment);
/// Replaces this process with `program`. Windows has no `exec`, so there it waits for the program and returns
/// its exit code.
int run_instead(const Path& program, const std::vector<std::string>& arguments, const Variables& environment);

}  // namespace minictk::sys
