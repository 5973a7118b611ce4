#pragma once

#include <memory>
#include <vector>

#include "archive/unpacker.hpp"
#include "sys/path.hpp"

// A pack is a folder. `0.zst`, `1.zst` and so on each hold files' bytes end to end, and `index.zst` lists
// the files. One long stream, rather than a frame for each file, lets zstd find that a static library repeats
// the shared one. It is not a tar, because the index comes with every file's hash, and the tar headers would
// only repeat it.
namespace minictk::archive {

class PackWriter {
public:
    /// `folder` must exist. `window_log` sets the memory that each part takes, to write and to read.
    PackWriter(sys::Path folder, std::size_t parts, int window_log);

    /// Once every part has been closed.
    void finish(const Digest& archive, const FileIndex& index);

private:
    friend class PackPart;

    sys::Path folder_;
    int window_log_;
    std::vector<std::vector<RelativePath>> parts_;
};

class Compressor;

/// Writes one part. Different parts can be written at the same time.
class PackPart final : public Sink {
public:
    PackPart(PackWriter& pack, std::size_t part);
    ~PackPart() override;

    void begin(const Entry& file) override { paths_.push_back(file.path); }
    void write(std::string_view bytes) override;
    void end(const Entry& /*file*/) override {}
    void close();

private:
    std::vector<RelativePath>& paths_;
    std::unique_ptr<Compressor> compressor_;
};

/// Reads the pack that was made of `archive`, checking each file against its hash.
/// A flaw in its bytes is an error with the cause `bad_content`.
std::unique_ptr<Unpacker> open_pack(const sys::Path& folder, const Digest& archive);

}  // namespace minictk::archive
