#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "fetch/archive/unpacker.hpp"
#include "model/formats/pack_index.hpp"

// Writing packs, whose format is in formats/pack_index.hpp. Each folder that is given here must exist.
namespace minictk::archive {

/// NVIDIA's libraries repeat each other at distances of up to about 128 MiB, which is also the longest window
/// that zstd reads by default. Reading or writing a chunk needs the whole window in memory.
inline constexpr int long_window_log = 27;

/// A file that is to go into a pack.
struct PackInput {
    sys::Path content;
    int group = 0;  ///< files of different groups share no chunk
};

/// Makes a pack for a mirror from files on disk. It compresses harder than `QuickPack`, since a mirror can
/// afford the time. The same files and the same version of zstd always give the same pack.
class DensePack {
public:
    /// `inputs` has an item for each entry of `files`. The items for links and folders are ignored.
    DensePack(sys::Path folder, const Digest& archive, FileIndex files, std::vector<PackInput> inputs,
              std::uint64_t chunk_bytes = std::uint64_t{256} << 20);

    struct Task {
        std::uint64_t bytes = 0;  ///< the size of its input
        std::function<void()> run;
    };
    /// Returns a task for each chunk. The tasks can run in parallel.
    [[nodiscard]] std::vector<Task> tasks(const Reporter& reporter);
    /// Writes the index. Call it once all tasks are done.
    void finish() const;

private:
    sys::Path folder_;
    formats::PackIndex index_;
    std::vector<PackInput> inputs_;
};

class Compressor;

/// Packs an archive's files while they are being unpacked, fast enough to keep up with the unpacking.
class QuickPack {
public:
    struct Options {
        int window_log = long_window_log;
        EntryFilter filter;  ///< the files that it rejects go into separate chunks
        bool keeps_the_rest = true;
        std::uint64_t chunk_bytes = std::uint64_t{512} << 20;
    };

    QuickPack(sys::Path folder, Options options) : folder_(std::move(folder)), options_(std::move(options)) {}

    /// Writes the index. Call it once every `Writer` has been closed.
    void finish(const Digest& archive, const FileIndex& files);

    /// Receives the files of one chunk of the archive. Several writers can run at the same time.
    class Writer;

private:
    struct Stream {
        formats::PackStream plan;  ///< without its files, whose positions are not known yet
        std::vector<RelativePath> paths;
    };

    sys::Path folder_;
    Options options_;
    std::mutex mutex_;
    std::vector<Stream> streams_;
};

class QuickPack::Writer final : public Sink {
public:
    explicit Writer(QuickPack& pack);
    ~Writer() override;

    void begin(const Entry& file) override;
    void write(std::string_view bytes) override;
    void end(const Entry& /*file*/) override {}
    void close();

private:
    struct OpenStream {
        Stream stream;
        int window_log = 0;
        std::size_t chunk = 0;
        std::unique_ptr<Compressor> compressor;
    };

    QuickPack& pack_;
    std::array<OpenStream, 3> streams_;  ///< for small files, large files, and files that are not picked
    OpenStream* current_ = nullptr;
};

/// Writes the folder's `index.zst` atomically.
void write_index(const sys::Path& folder, const formats::PackIndex& index);

}  // namespace minictk::archive
