#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "archive/verified.hpp"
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
};

/// Called from any thread with the fraction of the archive that was read since the last call. It may throw.
using OnProgress = std::function<void(double)>;

/// An archive as checked entries. Its parts can be read at the same time, and again.
/// A damaged or unsafe archive is a check error.
class Unpacker {
public:
    virtual ~Unpacker() = default;
    [[nodiscard]] virtual std::size_t parts() const = 0;
    virtual void read(std::size_t part, Sink& sink, const OnProgress& progress) = 0;
    /// Once every part has been read.
    [[nodiscard]] virtual FileIndex index() const = 0;
};

/// Tells `.tar.xz`, `.zip` and `.tar` apart by content. A zip gets up to `most_parts` parts, a tar one.
std::unique_ptr<Unpacker> open(VerifiedArchive archive, unsigned most_parts);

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

private:
    Relay relay_;
};

}  // namespace minictk::archive
