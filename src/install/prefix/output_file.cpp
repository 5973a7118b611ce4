#include "install/prefix/workspace.hpp"

#include "base/limits.hpp"
#include "base/sys/folder.hpp"
#include "base/text/text.hpp"

namespace minictk::prefix {

sys::Path OutputFile::workspace_of(const sys::Path& path) {
    return path.parent_path() / sys::native(".minictk-writing-" + sys::text(path.filename()));
}

OutputFile::OutputFile(const sys::Path& path, const Reporter& reporter) : path_(path) {
    if (sys::is_stream(path)) return;
    path_ = sys::real_path(path);
    workspace_.emplace(workspace_of(path_), path_, reporter);
    workspace_->open_stage();
}

std::string OutputFile::read() const {
    return workspace_ && sys::status(path_).exists() ? sys::read_file(path_, limits::manifest_bytes) : "";
}

void OutputFile::write(std::string_view bytes) const {
    // Containers often bind-mount a single file. A rename cannot replace such a file, so it is
    // overwritten in place.
    const bool is_mounted = workspace_ && sys::is_present(path_) &&
                            is_among(sys::text(path_.filename()), sys::mounts_below(path_.parent_path()));
    if (workspace_ && !is_mounted) return sys::write_file(path_, bytes, workspace_->stage());
    sys::File file(path_, sys::File::Access::append);
    if (is_mounted) file.resize(0);
    file.write(bytes);
    file.close();
}

std::optional<sys::Path> OutputFile::scratch() const {
    return workspace_ ? std::optional(workspace_->stage()) : std::nullopt;
}

}  // namespace minictk::prefix
