#pragma once

#include <map>

#include "base/sys/path.hpp"
#include "detect/programs.hpp"
#include "minictk/options.hpp"

namespace minictk::detect {

/// Nothing if the path is no ELF file. A damaged one is a usage error.
std::optional<Elf> elf_at(const sys::Path& path);

/// Whether a library is the toolkit's or another of NVIDIA's products'. The driver's are the machine's own.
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

    /// NVIDIA's libraries that the file needs, itself or through each other library for which `follows` is
    /// true.
    std::vector<Load> nvidia_libraries(const sys::Path& file,
                                       const std::function<bool(const sys::Path&)>& follows);

private:
    /// Null for a file that the loader would pass over.
    const Elf* elf(const sys::Path& path);
    sys::Path find(const std::string& library, std::vector<sys::Path> folders, const std::string& processor);

    std::vector<sys::Path> library_path_;
    std::multimap<std::string, sys::Path> cached_;  ///< the folders that the loader's cache has for each name
    std::map<sys::Path, std::optional<Elf>> files_;
};

}  // namespace minictk::detect
