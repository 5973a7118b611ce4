#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "fetch/archive/verified.hpp"
#include "model/entry.hpp"

namespace minictk::archive {

/// Receives the content of files, one after another. Hard links do not come here: the index lists each as a
/// file with the same hash as the one that it links to.
class Sink {
public:
    virtual ~Sink() = default;
    /// The entry has all but its hash.
    virtual void begin(const Entry& file) = 0;
    virtual void write(std::string_view bytes) = 0;
    virtual void end(const Entry& file) = 0;
    /// In place of those three, for a file that a pack has split: its bytes come in any order, each once, to
    /// the sinks of several chunks.
    virtual void write_at(const Entry& /*file*/, std::uint64_t /*offset*/, std::string_view /*bytes*/) {}
};

/// Called from any thread with the fraction of the archive that was read since the last call. It may throw.
using OnProgress = std::function<void(double)>;

/// An archive as checked entries. Its chunks can be read at the same time, and again.
/// A damaged or unsafe archive is a check error.
class Unpacker {
public:
    virtual ~Unpacker() = default;
    /// The compressed size of each chunk. There is at least one.
    [[nodiscard]] virtual std::vector<std::uint64_t> chunks() const = 0;
    /// Does ahead of time what `read` would begin with: getting the chunk and checking its hash.
    virtual void prepare(std::size_t /*chunk*/) {}
    virtual void read(std::size_t chunk, Sink& sink, const OnProgress& progress) = 0;
    /// The archive's entries. Call it once every chunk has been read.
    [[nodiscard]] virtual FileIndex index() const = 0;
};

/// Tells `.tar.xz`, `.zip` and `.tar` apart by content. A zip gets up to `most_chunks` chunks, a tar one.
std::unique_ptr<Unpacker> open(VerifiedArchive archive, unsigned most_chunks);

/// A sink that hands each call to `relay`, which decides which other sinks to make it on.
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
