#pragma once

#include <mutex>
#include <vector>

#include "fetch/archive/verified.hpp"
#include "fetch/net/transfer.hpp"

namespace minictk::acquire {

/// An archive that is being downloaded, as up to four segments at once. After each write, the segment's count
/// of bytes is saved past the archive's end, so a later run can resume even after `kill -9`. Nothing in the
/// file is trusted until the whole hash has matched.
class PartialFile {
public:
    PartialFile(const sys::Path& path, const Digest& sha256, std::uint64_t size);
    /// Removes the file if no byte has arrived.
    ~PartialFile();

    /// Returns the range that is still missing from each unfinished segment.
    [[nodiscard]] std::vector<net::Range> missing() const;
    [[nodiscard]] std::uint64_t received() const;
    /// Threads may write different segments at once. Each segment must be written in order, with no gaps.
    void write(std::uint64_t offset, std::string_view bytes);
    void clear();
    /// Verifies the file; call it once nothing is missing. Sets `actual` to the file's hash. If that hash is
    /// wrong, clears the file and returns nothing.
    std::optional<archive::VerifiedArchive> finish(const Reporter& reporter, Digest& actual);

private:
    struct Segment {
        net::Range range;
        std::uint64_t done = 0;
    };

    void load();
    void save(std::size_t segment);

    sys::Path path_;
    sys::File file_;
    Digest sha256_;
    std::uint64_t size_;
    mutable std::mutex mutex_;
    archive::Verifier verifier_;
    std::vector<Segment> segments_;
    bool is_finished_ = false;
};

}  // namespace minictk::acquire
