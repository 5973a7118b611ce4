#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "fetch/archive/verified.hpp"
#include "model/entry.hpp"

namespace minictk::archive {

/// Receives the content of files, one after another. Hard links are not sent to a sink: the index lists each
/// hard link as a file with the same hash as its target.
class Sink {
public:
    virtual ~Sink() = default;
    /// The entry is complete except for its hash, which may not be known yet.
    virtual void begin(const Entry& file) = 0;
    virtual void write(std::string_view bytes) = 0;
    virtual void end(const Entry& file) = 0;
    /// Called instead of `begin`, `write` and `end` for a file that a pack has split across chunks. Each
    /// chunk's sink receives its share of the bytes. They arrive in any order, and each byte arrives once.
    virtual void write_at(const Entry& /*file*/, std::uint64_t /*offset*/, std::string_view /*bytes*/) {}
};

/// Called from any thread with the fraction of the archive that was read since the last call. It may throw.
using OnProgress = std::function<void(double)>;

/// Reads an archive and checks its entries. Different chunks can be read at the same time, and a chunk can be
/// read more than once. A damaged or unsafe archive throws a check error.
class Unpacker {
public:
    virtual ~Unpacker() = default;
    /// The compressed size of each chunk. There is at least one.
    [[nodiscard]] virtual std::vector<std::uint64_t> chunks() const = 0;
    /// Fetches the chunk and checks its hash ahead of time. Otherwise `read` does that first.
    virtual void prepare(std::size_t /*chunk*/) {}
    virtual void read(std::size_t chunk, Sink& sink, const OnProgress& progress) = 0;
    /// The archive's entries. Call it once every chunk has been read.
    [[nodiscard]] virtual FileIndex index() const = 0;
};

/// Recognises `.tar.xz`, `.zip` and `.tar` by content. A zip is split into up to `most_chunks` chunks, and a
/// tar is always a single chunk.
std::unique_ptr<Unpacker> open(VerifiedArchive archive, unsigned most_chunks);

/// A sink that passes each call to `relay` as a function of a `Sink&`. `relay` applies that function to any
/// sinks that it chooses.
template <class Relay>
class RelayingSink final : public Sink {
public:
    explicit RelayingSink(Relay relay) : relay_(std::move(relay)) {}
    void begin(const Entry& file) override {
        relay_([&](Sink& sink) { sink.begin(file); });
    }
    void write(std::string_view bytes) override {
        relay_([&](Sink& sink) { sink.write(bytes); });
    }
    void end(const Entry& file) override {
        relay_([&](Sink& sink) { sink.end(file); });
    }
    void write_at(const Entry& file, std::uint64_t offset, std::string_view bytes) override {
        relay_([&](Sink& sink) { sink.write_at(file, offset, bytes); });
    }

private:
    Relay relay_;
};

class NullSink final : public Sink {
public:
    void begin(const Entry& /*file*/) override {}
    void write(std::string_view /*bytes*/) override {}
    void end(const Entry& /*file*/) override {}
};

}  // namespace minictk::archive
