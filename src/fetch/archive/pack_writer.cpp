#include "fetch/archive/pack_writer.hpp"

#include <algorithm>
#include <map>

#include "base/errors.hpp"
#include "base/limits.hpp"
#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "fetch/archive/stream.hpp"
#include "fetch/archive/zstd.hpp"

namespace minictk::archive {
namespace {

using Parameters = std::vector<std::pair<ZSTD_cParameter, int>>;

/// The long window finds most repeats. Looking for them at only one position in 1,024 makes the output
/// an eighth larger than with zstd's default, and saves about a third of the time. Lower levels save
/// little more time.
Parameters quick(int window_log) {
    return {{ZSTD_c_compressionLevel, 1},   {ZSTD_c_enableLongDistanceMatching, 1},
            {ZSTD_c_windowLog, window_log}, {ZSTD_c_ldmHashRateLog, 10},
            {ZSTD_c_ldmMinMatch, 64},       {ZSTD_c_ldmBucketSizeLog, 1}};
}

/// Level 16 takes four times as long, for 5% fewer bytes.
Parameters dense() {
    return {{ZSTD_c_compressionLevel, 12},
            {ZSTD_c_enableLongDistanceMatching, 1},
            {ZSTD_c_windowLog, long_window_log}};
}

}  // namespace

/// Writes one zstd frame to a new file in a folder.
class Compressor {
public:
    enum class Check { crc32, sha256 };

    Compressor(const sys::Path& folder, const Parameters& parameters, Check check = Check::crc32,
               std::uint64_t size = ZSTD_CONTENTSIZE_UNKNOWN)
        : file_(folder / sys::unique_name(), sys::File::Access::create) {
        if (!context_) throw out_of_memory("compressing");
        for (const auto& [parameter, value] : parameters)
            checked(ZSTD_CCtx_setParameter(context_.get(), parameter, value));
        checked(ZSTD_CCtx_setPledgedSrcSize(context_.get(), size));
        if (check == Check::sha256) hasher_.emplace();
    }

    [[nodiscard]] std::uint64_t bytes_taken() const { return bytes_taken_; }

    void write(std::string_view bytes) {
        ZSTD_inBuffer in{.src = bytes.data(), .size = bytes.size(), .pos = 0};
        while (in.pos < in.size) step(in, ZSTD_e_continue);
        bytes_taken_ += bytes.size();
    }

    /// Ends the frame and renames the file to `name`. If `name` is empty, the file is named
    /// after its checksum.
    formats::PackChunk close(std::string_view name = {}) {
        ZSTD_inBuffer none{};
        for (std::size_t left = 1; left != 0;) left = step(none, ZSTD_e_end);
        formats::PackChunk chunk{.size = file_.size(), .unpacked_size = bytes_taken_};
        if (hasher_) chunk.sha256 = hasher_->finish();
        if (!hasher_) chunk.crc32 = crc_;
        chunk.name = name.empty() ? chunk.name_by_checksum() : name;
        file_.close();
        sys::move(file_.path(), file_.path().parent_path() / chunk.name);
        return chunk;
    }

private:
    static std::size_t checked(std::size_t result) {
        if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw out_of_memory("compressing");
        if (ZSTD_isError(result) != 0)
            throw failed(fmt::format("zstd failed: {}", ZSTD_getErrorName(result)));
        return result;
    }

    std::size_t step(ZSTD_inBuffer& in, ZSTD_EndDirective directive) {
        ZSTD_outBuffer out{.dst = buffer_.data(), .size = buffer_.size(), .pos = 0};
        const auto left = checked(ZSTD_compressStream2(context_.get(), &out, &in, directive));
        const std::string_view bytes(buffer_.data(), out.pos);
        if (hasher_) hasher_->update(bytes);
        if (!hasher_) crc_ = crc32(bytes, crc_);
        file_.write(bytes);
        return left;
    }

    sys::File file_;
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx_advanced(zstd_allocator),
                                                                  &ZSTD_freeCCtx};
    std::string buffer_ = std::string(512 << 10, '\0');
    std::optional<hash::Sha256> hasher_;
    std::uint32_t crc_ = 0;
    std::uint64_t bytes_taken_ = 0;
};

void write_index(const sys::Path& folder, const formats::PackIndex& index) {
    const auto text = formats::write_pack_index(index);
    // The index gets zstd's own checksum, since nothing else in a cache would show that it is damaged.
    Compressor compressor(folder, {{ZSTD_c_checksumFlag, 1}});
    compressor.write(text);
    compressor.close(formats::pack_index_name);
}

DensePack::DensePack(sys::Path folder, const Digest& archive, FileIndex files, std::vector<PackInput> inputs,
                     std::uint64_t chunk_bytes)
    : folder_(std::move(folder)),
      index_{.archive = archive, .files = std::move(files)},
      inputs_(std::move(inputs)) {
    std::map<int, formats::PackStream> groups;
    for (std::size_t position = 0; position < index_.files.size(); ++position) {
        if (!index_.files[position].is_file()) continue;
        auto& stream = groups[inputs_.at(position).group];
        stream.files.push_back(position);
        stream.make_room(index_.files[position].size, chunk_bytes);
    }
    for (auto& [group, stream] : groups) index_.streams.push_back(std::move(stream));
}

std::vector<DensePack::Task> DensePack::tasks(const Reporter& reporter) {
    std::vector<Task> tasks;
    for (auto& stream : index_.streams) {
        auto pieces_by_chunk = formats::pieces_of(stream, index_.files);
        for (std::size_t i = 0; i < pieces_by_chunk.size(); ++i) {
            auto& chunk = stream.chunks[i];
            const auto run = [this, &chunk, &reporter, pieces = std::move(pieces_by_chunk[i])] {
                Compressor compressor(folder_, dense(), Compressor::Check::sha256, chunk.unpacked_size);
                for (const auto& [file, offset, size] : pieces) {
                    sys::File(inputs_[file].content, sys::File::Access::read)
                        .read_range(offset, offset + size, [&](std::string_view bytes) {
                            reporter.check();
                            compressor.write(bytes);
                        });
                }
                chunk = compressor.close();
            };
            tasks.push_back({.bytes = chunk.unpacked_size, .run = run});
        }
    }
    return tasks;
}

void DensePack::finish() const {
    write_index(folder_, index_);
}

QuickPack::Writer::Writer(QuickPack& pack) : pack_(pack) {}

QuickPack::Writer::~Writer() = default;

void QuickPack::Writer::begin(const Entry& file) {
    const auto& options = pack_.options_;
    const bool is_picked = options.filter(file);
    current_ = nullptr;
    if (!is_picked && !options.keeps_the_rest) return;
    // Small files get their own stream, so that a reader that does not want the static libraries can
    // often stop before it reaches them. Only the stream of large files has the long window, which
    // takes much memory.
    const bool is_large = is_picked && file.size >= limits::mib;
    current_ = &streams_.at(is_large ? 1 : is_picked ? 0 : 2);
    current_->window_log = is_large ? options.window_log : std::min(options.window_log, 23);
    current_->stream.paths.push_back(file.path);
    current_->stream.plan.make_room(file.size, options.chunk_bytes);
    if (!current_->compressor)
        current_->compressor = std::make_unique<Compressor>(pack_.folder_, quick(current_->window_log));
}

void QuickPack::Writer::write(std::string_view bytes) {
    while (current_ != nullptr && !bytes.empty()) {
        auto& [stream, window_log, number, compressor] = *current_;
        auto& chunk = stream.plan.chunks.at(number);
        const auto fitting = bytes.substr(0, chunk.unpacked_size - compressor->bytes_taken());
        compressor->write(fitting);
        bytes.remove_prefix(fitting.size());
        if (bytes.empty()) return;
        chunk = std::exchange(compressor, nullptr)->close();
        compressor = std::make_unique<Compressor>(pack_.folder_, quick(window_log));
        ++number;
    }
}

void QuickPack::Writer::close() {
    for (auto& [stream, window_log, number, compressor] : streams_) {
        if (!compressor) continue;
        stream.plan.chunks.at(number) = std::exchange(compressor, nullptr)->close();
        const std::lock_guard guard(pack_.mutex_);
        pack_.streams_.push_back(std::move(stream));
    }
}

void QuickPack::finish(const Digest& archive, const FileIndex& files) {
    formats::PackIndex index{.archive = archive, .files = files};
    for (auto& [plan, paths] : streams_) {
        for (const auto& path : paths) {
            const auto found = std::ranges::lower_bound(files, path, {}, &Entry::path);
            plan.files.push_back(static_cast<std::size_t>(found - files.begin()));
        }
        index.streams.push_back(std::move(plan));
    }
    write_index(folder_, index);
}

}  // namespace minictk::archive
