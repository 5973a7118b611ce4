#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>

#include "archive/pack.hpp"
#include "formats/pack_index.hpp"
#include "model/errors.hpp"
#include "text/text.hpp"

namespace minictk::archive {

class Compressor {
public:
    Compressor(const sys::Path& path, int window_log) : file_(path, sys::File::Access::create) {
        if (!context_) throw out_of_memory("compressing");
        // The long window finds most repeats. Higher levels cost more time than they save bytes.
        checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1));
        checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1));
        checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_enableLongDistanceMatching, 1));
        checked(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_windowLog, window_log));
    }

    void write(std::string_view bytes) {
        ZSTD_inBuffer in{.src = bytes.data(), .size = bytes.size(), .pos = 0};
        while (in.pos < in.size) step(in, ZSTD_e_continue);
    }

    void close() {
        ZSTD_inBuffer none{};
        for (std::size_t left = 1; left != 0;) left = step(none, ZSTD_e_end);
        file_.close();
    }

private:
    static std::size_t checked(std::size_t result) {
        if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw out_of_memory("compressing");
        if (ZSTD_isError(result) != 0)
            throw Error(ErrorKind::failure, fmt::format("zstd failed: {}", ZSTD_getErrorName(result)));
        return result;
    }

    std::size_t step(ZSTD_inBuffer& in, ZSTD_EndDirective directive) {
        ZSTD_outBuffer out{.dst = buffer_.data(), .size = buffer_.size(), .pos = 0};
        const auto left = checked(ZSTD_compressStream2(context_.get(), &out, &in, directive));
        file_.write({buffer_.data(), out.pos});
        return left;
    }

    sys::File file_;
    std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), &ZSTD_freeCCtx};
    std::string buffer_ = std::string(512 << 10, '\0');
};

PackPart::PackPart(PackWriter& pack, std::size_t part)
    : paths_(pack.parts_.at(part)),
      compressor_(
          std::make_unique<Compressor>(pack.folder_ / fmt::format("{}.zst", part), pack.window_log_)) {}

PackPart::~PackPart() = default;

void PackPart::write(std::string_view bytes) {
    compressor_->write(bytes);
}

void PackPart::close() {
    compressor_->close();
}

PackWriter::PackWriter(sys::Path folder, std::size_t parts, int window_log)
    : folder_(std::move(folder)), window_log_(window_log), parts_(parts) {}

void PackWriter::finish(const Digest& archive, const FileIndex& index) {
    formats::PackIndex table{.archive = archive, .files = index};
    for (const auto& paths : parts_) {
        auto& positions = table.parts.emplace_back();
        for (const auto& path : paths) {
            const auto found = std::partition_point(index.begin(), index.end(),
                                                    [&](const Entry& e) { return e.path < path; });
            positions.push_back(static_cast<std::size_t>(found - index.begin()));
        }
    }
    constexpr int small_window_log = 20;
    Compressor compressor(folder_ / "index.zst", small_window_log);
    compressor.write(formats::write_pack_index(table));
    compressor.close();
}

}  // namespace minictk::archive
