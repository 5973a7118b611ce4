#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/sys/process.hpp"
#include "model/machine.hpp"
#include "model/receipt.hpp"

// Finding out about this machine.
namespace minictk::detect {

/// Returns this machine's driver and GPUs, from nvidia-smi or else from the driver's library.
Machine find_machine(const Variables& environment);

/// Whether the linker would find the driver's library by itself.
bool has_driver_library(const Variables& environment);
/// Returns the folders that the linker and the loader search by default.
std::vector<sys::Path> system_library_folders();

/// Finds `phrase` in a program's output, ignoring case, and returns the text from there to the end of the
/// line. `phrase` must be in lower case.
std::string line_with(const std::string& output, std::string_view phrase);

/// Returns the libraries that the toolkit needs but the loader cannot find, or finds only in another CUDA.
/// Each is mapped to a toolkit library that needs it. The driver's libraries are left out, and so are
/// libraries that only optional plugins need. Returns nothing if `ldd` is not available.
std::optional<std::map<std::string, std::string>> missing_libraries(const sys::Path& root,
                                                                    const Receipt& receipt,
                                                                    const Variables& environment);

/// GCC's or Clang's driver.
struct Compiler {
    sys::Path path;
    bool is_clang = false;
    std::uint64_t major = 0;  ///< 0 if unknown
};

/// Returns the host compiler that nvcc runs by default, which is the `gcc` on PATH.
std::optional<Compiler> default_compiler(const Variables& environment);
/// Returns the C++ compiler that CXX names. If CXX is not set, returns the C++ compiler that matches CC, such
/// as g++ for gcc. Returns nothing for a cross-compiler.
std::optional<Compiler> users_compiler(const Variables& environment);
/// The C compiler that goes with a C++ compiler, if it is installed.
std::optional<sys::Path> c_compiler_beside(const sys::Path& cxx);
/// Whether the compiler builds a small C++ program that this machine can start.
bool links_a_program(const Compiler& compiler, const Variables& environment);
/// Returns the native C++ compilers that CXX and CC name, that are on PATH, or that are in Red Hat's
/// toolsets. GCC comes before Clang, and each is sorted newest first.
std::vector<Compiler> installed_compilers(const Variables& environment);

/// The newest major versions of GCC and Clang that a toolkit's `host_config.h` accepts. Each is 0 if the
/// header does not say.
struct CompilerBounds {
    std::uint64_t gcc = 0;
    std::uint64_t clang = 0;

    /// Returns true if the compiler is within these bounds, and is not too old for every CUDA release. A
    /// compiler of unknown version is accepted.
    [[nodiscard]] bool admit(const Compiler& compiler) const;
};
CompilerBounds compiler_bounds(const sys::Path& toolkit);

/// This distribution and its version, such as "debian 12".
std::string distribution();

}  // namespace minictk::detect
