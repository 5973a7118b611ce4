#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sys/path.hpp"

// This process and its children. Only the command line uses these: the library leaves the process alone.
namespace minictk::sys {

/// On Windows, where names ignore case, `environment()` gives them in upper case.
using Environment = std::map<std::string, std::string, std::less<>>;

Environment environment();
/// The arguments after the program's name, in UTF-8.
std::vector<std::string> arguments(int argc, char** argv);

/// Prepares the process, and returns the flag that Ctrl-C and termination set. It also moves the process
/// to UTC, since a zip's times have no zone and are read as local time.
const std::atomic<bool>& start_process();
/// The exit code that tells a shell which signal set that flag.
int interrupted_exit_code();
/// Ends the process as `kill -9` would.
[[noreturn]] void crash();

enum class Stream { out, err };
/// False if the bytes could not be written.
bool write(Stream stream, std::string_view utf8);
/// The width of the terminal on standard error, if there is one and it takes escape sequences.
std::optional<unsigned> terminal_width();
/// Looks `name` up on the `PATH` of `environment`, unless it has a folder in it.
std::optional<Path> find_program(const std::string& name, const Environment& environment);

struct Finished {
    int exit_code = 0;
    std::string output;  ///< standard output and error together
};
Finished run_captured(const Path& program, const std::vector<std::string>& arguments,
                      const Environment& environment);
/// Becomes `program` where the system can; elsewhere waits for it and returns its exit code.
int run_instead(const Path& program, const std::vector<std::string>& arguments,
                const Environment& environment);

}  // namespace minictk::sys
