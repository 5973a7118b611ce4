#pragma once

#include "prefix/workspace.hpp"

namespace minictk::prefix {

/// A file that the user named for minictk to write, such as a lock file. While this lives, other runs that
/// want the same file wait, so reading and then writing it loses nothing.
class OutputFile {
public:
    OutputFile(const sys::Path& path, const Reporter& reporter);

    /// Empty if there is no such file yet.
    [[nodiscard]] std::string read() const;
    /// Replaces a file in one step, keeping its permissions. A device or a FIFO is written to instead.
    void write(std::string_view bytes) const;
    /// An empty folder on the file's disk, which the next run clears away if this one is killed. A device or
    /// a FIFO has none.
    [[nodiscard]] std::optional<sys::Path> scratch() const;

private:
    sys::Path path_;
    std::optional<Workspace> workspace_;
};

}  // namespace minictk::prefix
