#include "fetch/archive/verified.hpp"

#include "base/sys/folder.hpp"

namespace minictk::archive {

void Verifier::see(std::uint64_t offset, std::string_view bytes) {
    if (offset != seen_) return;
    hasher_.update(bytes);
    seen_ += bytes.size();
}

std::optional<VerifiedArchive> Verifier::finish(sys::File& file, const Reporter& reporter) {
    file.read_range(seen_, size_, [&](std::string_view bytes) {
        reporter.check();
        see(seen_, bytes);
    });
    actual_ = hasher_.finish();
    if (actual_ != expected_ || seen_ != size_ || file.size() != size_) return std::nullopt;
    return VerifiedArchive(std::move(file));
}

std::optional<VerifiedArchive> Verifier::check(const sys::Path& path, Digest sha256,
                                               const Reporter& reporter) {
    if (!sys::status(sys::real_path(path)).is_file()) return std::nullopt;
    sys::File file(path, sys::File::Access::read);
    return Verifier(sha256, file.size()).finish(file, reporter);
}

}  // namespace minictk::archive
