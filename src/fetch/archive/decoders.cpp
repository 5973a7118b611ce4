#include <lzma.h>

#include "base/errors.hpp"
#include "base/limits.hpp"
#include "base/sys/machine.hpp"
#include "base/text/text.hpp"
#include "fetch/archive/stream.hpp"
#include "fetch/archive/zstd.hpp"

namespace minictk::archive {
namespace {

constexpr std::size_t input_bytes = 128 << 10;

constexpr lzma_allocator xz_allocator{.alloc = [](void* /*opaque*/, std::size_t count, std::size_t size) {
    return sys::allocate_window(count * size);
}};

class XzDecoder {
public:
    explicit XzDecoder(Decoder input) : input_(std::move(input)) {
        stream_.allocator = &xz_allocator;
        if (lzma_stream_decoder(&stream_, limits::decoder_memory, LZMA_CONCATENATED) != LZMA_OK)
            throw out_of_memory("decompressing");
    }
    XzDecoder(const XzDecoder&) = delete;
    XzDecoder& operator=(const XzDecoder&) = delete;
    ~XzDecoder() { lzma_end(&stream_); }

    std::size_t read(std::span<char> output) {
        stream_.next_out = reinterpret_cast<std::uint8_t*>(output.data());
        stream_.avail_out = output.size();
        while (stream_.avail_out > 0 && !ended_) {
            if (stream_.avail_in == 0) {
                stream_.avail_in = input_(buffer_);
                stream_.next_in = reinterpret_cast<const std::uint8_t*>(buffer_.data());
            }
            const auto result = lzma_code(&stream_, stream_.avail_in == 0 ? LZMA_FINISH : LZMA_RUN);
            ended_ = result == LZMA_STREAM_END;
            if (result != LZMA_OK && !ended_) fail(result);
        }
        return output.size() - stream_.avail_out;
    }

private:
    [[noreturn]] static void fail(lzma_ret result) {
        if (result == LZMA_MEM_ERROR) throw out_of_memory("decompressing");
        if (result == LZMA_MEMLIMIT_ERROR) {
            throw bad_content(fmt::format("it needs more than the decoder memory limit of {} MiB",
                                          limits::decoder_memory / limits::mib));
        }
        throw bad_content(result == LZMA_BUF_ERROR ? "its xz data is truncated" : "its xz data is corrupt");
    }

    Decoder input_;
    std::string buffer_ = std::string(input_bytes, '\0');
    lzma_stream stream_ = LZMA_STREAM_INIT;
    bool ended_ = false;
};

class ZstdDecoder {
public:
    explicit ZstdDecoder(Decoder input) : input_(std::move(input)) {
        if (!context_) throw out_of_memory("decompressing");
    }

    std::size_t read(std::span<char> output) {
        ZSTD_outBuffer out{.dst = output.data(), .size = output.size(), .pos = 0};
        while (out.pos < out.size && !ended_) {
            if (in_.pos == in_.size) in_ = {.src = buffer_.data(), .size = input_(buffer_), .pos = 0};
            const auto before = out.pos;
            const auto result = ZSTD_decompressStream(context_.get(), &out, &in_);
            if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
                throw out_of_memory("decompressing");
            if (ZSTD_isError(result) != 0) throw bad_content(ZSTD_getErrorName(result));
            ended_ = result == 0;
            if (!ended_ && in_.size == 0 && out.pos == before)
                throw bad_content("its zstd data is truncated");
        }
        return out.pos;
    }

private:
    Decoder input_;
    std::string buffer_ = std::string(input_bytes, '\0');
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx_advanced(zstd_allocator),
                                                                  &ZSTD_freeDCtx};
    ZSTD_inBuffer in_{};
    bool ended_ = false;
};

template <class Codec>
Decoder decode_with(Decoder input) {
    const auto codec = std::make_shared<Codec>(std::move(input));
    return [codec](std::span<char> output) { return codec->read(output); };
}

}  // namespace

Decoder decode_plain(const sys::File& file, OnProgress progress) {
    const auto size = static_cast<double>(file.size());
    return [&file, size, progress = std::move(progress),
            offset = std::uint64_t{0}](std::span<char> output) mutable {
        const auto count = file.read_at(offset, output);
        offset += count;
        if (count > 0) progress(static_cast<double>(count) / size);
        return count;
    };
}

std::uint32_t crc32(std::string_view bytes, std::uint32_t so_far) {
    return lzma_crc32(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), so_far);
}

Decoder decode_xz(Decoder input) {
    return decode_with<XzDecoder>(std::move(input));
}

Decoder decode_zstd(Decoder input) {
    return decode_with<ZstdDecoder>(std::move(input));
}

}  // namespace minictk::archive
