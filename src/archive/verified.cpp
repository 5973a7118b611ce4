#include "archive/verified.hpp"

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

std::optional<VerifiedArchive> Verifier::check(const sys::Path& path, Digest sha256, std::uint64_t size,
                                               const Reporter& reporter) {
    try {
        sys::File file(path, sys::File::Access::read);
        return Verifier(sha256, size).finish(file, reporter);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::failure) throw;
        return std::nullopt;
    }
}

}  // namespace minictk::archive
