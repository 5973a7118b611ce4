#pragma once

#include <map>

#include "base/sys/path.hpp"
#include "detect/programs.hpp"
#include "minictk/options.hpp"

namespace minictk::detect {

/// Reads the ELF file at the path. Returns nothing for any other kind of file, and throws a usage error for a
/// damaged ELF file.
std::optional<Elf> elf_at(const sys::Path& path);

/// Returns true if the library belongs to the toolkit or to another NVIDIA product. Returns false for the
/// driver's libraries, which the machine provides.
bool is_nvidias(const std::string& library);

/// Follows a file's libraries in the order of ld.so(8): RPATH, LD_LIBRARY_PATH, RUNPATH, the loader's cache,
/// and the system's folders.
class Loader {
public:
    struct Load {
        std::string library;
        sys::Path path;  ///< where the loader finds it; empty if nowhere
    };

    explicit Loader(const Variables& environment);

    /// Returns the NVIDIA libraries that the file needs, directly or through other libraries. Another
    /// library's dependencies are searched only if `follows` returns true for it.
    std::vector<Load> nvidia_libraries(const sys::Path& file,
                                       const std::function<bool(const sys::Path&)>& follows);

private:
    /// Returns null for a file that the loader would skip.
    const Elf* elf(const sys::Path& path);
    sys::Path find(const std::string& library, std::vector<sys::Path> folders, const std::string& processor);

    std::vector<sys::Path> library_path_;
    std::multimap<std::string, sys::Path> cached_;  ///< the folders that the loader's cache has for each name
    std::map<sys::Path, std::optional<Elf>> files_;
};

}  // namespace minictk::detect
