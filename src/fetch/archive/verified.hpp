#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/reporter.hpp"
#include "base/sha256.hpp"
#include "base/sys/file.hpp"

namespace minictk::archive {

/// An open file whose size and hash have been verified. Only a `Verifier` can construct this type, and
/// `archive::open` accepts nothing else.
class VerifiedArchive {
public:
    [[nodiscard]] const sys::File& file() const { return file_; }
    [[nodiscard]] sys::File take() && { return std::move(file_); }

private:
    friend class Verifier;
    explicit VerifiedArchive(sys::File file) : file_(std::move(file)) {}

    sys::File file_;
};

class Verifier {
public:
    Verifier(Digest sha256, std::uint64_t size) : expected_(sha256), size_(size) {}

    /// Hashes bytes as they are written, so that they need not be read back. Bytes that arrive out of order
    /// are ignored here, and read by `finish`.
    void see(std::uint64_t offset, std::string_view bytes);
    /// Hashes the bytes that `see` has not. If the size and hash match, moves `file` into the result.
    std::optional<VerifiedArchive> finish(sys::File& file, const Reporter& reporter);
    /// The hash that `finish` found.
    [[nodiscard]] const Digest& actual() const { return actual_; }

    /// Returns the file at `path` if it exists and has this hash. Throws if it exists but cannot be read.
    static std::optional<VerifiedArchive> check(const sys::Path& path, Digest sha256,
                                                const Reporter& reporter);

private:
    Digest expected_;
    std::uint64_t size_;
    hash::Sha256 hasher_;
    std::uint64_t seen_ = 0;
    Digest actual_;
};

}  // namespace minictk::archive
