#pragma once

#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <span>
#include <thread>

#include "fetch/archive/unpacker.hpp"

namespace minictk::archive {

/// Fills the buffer as far as it can; 0 means the end.
using Decoder = std::function<std::size_t(std::span<char>)>;

/// Reads `file`, which must outlive it, from the start.
Decoder decode_plain(const sys::File& file, OnProgress progress);
/// For these two, input that ends early is a check error.
Decoder decode_xz(Decoder input);
Decoder decode_zstd(Decoder input);

/// As zip and gzip compute it. `so_far` is the CRC of the bytes before these.
std::uint32_t crc32(std::string_view bytes, std::uint32_t so_far);

/// Runs a decoder on a thread of its own, a few buffers ahead. An xz archive can be decoded by only one
/// thread, which is the bottleneck and should not also have to hash, write and pack.
class ReadAhead {
public:
    explicit ReadAhead(Decoder decoder);
    ~ReadAhead();

    /// The next bytes, good until the next call; none at the end. Throws what the decoder threw.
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
