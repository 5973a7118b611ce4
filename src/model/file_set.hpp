#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace minictk {

/// Which of an archive's files are wanted, as `--files` says.
enum class FileSet { all, build, runtime };

inline std::string_view name_of(FileSet set) {
    constexpr std::array<std::string_view, 3> names{"all", "build", "runtime"};
    return names.at(static_cast<std::size_t>(set));
}

inline std::optional<FileSet> find_file_set(std::string_view name) {
    for (const auto set : {FileSet::all, FileSet::build, FileSet::runtime}) {
        if (name_of(set) == name) return set;
    }
    return std::nullopt;
}

}  // namespace minictk
