#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/sys/process.hpp"
#include "model/machine.hpp"
#include "model/receipt.hpp"

// Finding out about this machine.
namespace minictk::detect {

/// This machine's driver and GPUs, as nvidia-smi or else the driver's library tells them.
Machine find_machine(const Variables& environment);

/// Whether the linker would find the driver's library by itself.
bool has_driver_library(const Variables& environment);
/// The folders in which the linker and the loader look by themselves.
std::vector<sys::Path> system_library_folders();

/// The first line of a program's output that has `phrase`, in any case, from there on.
std::string line_with(const std::string& output, std::string_view phrase);

/// Each library that the loader cannot find, or finds only in another CUDA, with one of the toolkit's that
/// needs it. The driver's are not counted, nor what only optional plugins need. Nothing if there is no `ldd`
/// to ask.
std::optional<std::map<std::string, std::string>> missing_libraries(const sys::Path& root,
                                                                    const Receipt& receipt,
                                                                    const Variables& environment);

/// GCC's or Clang's driver.
struct Compiler {
    sys::Path path;
    bool is_clang = false;
    std::uint64_t major = 0;  ///< 0 if it does not say
};

/// What nvcc runs unless it is told otherwise.
std::optional<Compiler> default_compiler(const Variables& environment);
/// The C++ compiler that CXX names or, without that, the twin of CC's. Nothing if it builds for another
/// system.
std::optional<Compiler> users_compiler(const Variables& environment);
/// The C compiler that goes with a C++ compiler, if it is installed.
std::optional<sys::Path> c_compiler_beside(const sys::Path& cxx);
/// Whether the compiler builds a small C++ program that this machine can start.
bool links_a_program(const Compiler& compiler, const Variables& environment);
/// This machine's own C++ compilers: those of CXX and CC, on PATH, and in Red Hat's toolsets. GCC comes
/// before Clang, and then the newest first.
std::vector<Compiler> installed_compilers(const Variables& environment);

/// The newest major versions that a toolkit's `host_config.h` accepts; 0 where it does not say.
struct CompilerBounds {
    std::uint64_t gcc = 0;
    std::uint64_t clang = 0;

    /// Also refuses a compiler that is older than any release supports.
    [[nodiscard]] bool admit(const Compiler& compiler) const;
};
CompilerBounds compiler_bounds(const sys::Path& toolkit);

/// This distribution and its version, such as "debian 12".
std::string distribution();

}  // namespace minictk::detect
