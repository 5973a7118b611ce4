#pragma once

#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <span>
#include <thread>

#include "fetch/archive/unpacker.hpp"

namespace minictk::archive {

/// Fills as much of the buffer as it can, and returns the number of bytes. 0 means the end.
using Decoder = std::function<std::size_t(std::span<char>)>;

/// Returns a decoder that reads `file` from the start. `file` must outlive the decoder.
Decoder decode_plain(const sys::File& file, OnProgress progress);
/// These two decoders throw a check error if their input ends early.
Decoder decode_xz(Decoder input);
Decoder decode_zstd(Decoder input);

/// Returns the CRC-32 that zip and gzip use. `so_far` is the CRC of all earlier bytes.
std::uint32_t crc32(std::string_view bytes, std::uint32_t so_far);

/// Runs a decoder on its own thread, a few buffers ahead of the reader. Only one thread can decode an xz
/// archive. That thread is the bottleneck, so it should not also have to hash, write and pack.
class ReadAhead {
public:
    explicit ReadAhead(Decoder decoder);
    ~ReadAhead();

    /// Returns the next bytes, which stay valid until the next call, or an empty view at the end. Rethrows
    /// any exception from the decoder.
    std::string_view next();

private:
    void produce();

    struct Slot {
        std::string bytes;
        std::size_t size = 0;
    };

    Decoder decoder_;
    std::array<Slot, 4> slots_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::size_t filled_ = 0;    ///< slots ever filled
    std::size_t taken_ = 0;     ///< slots ever handed out
    std::size_t released_ = 0;  ///< slots ever handed back
    bool ended_ = false;
    std::exception_ptr thrown_;
    std::thread thread_;
};

}  // namespace minictk::archive
