#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "archive/verified.hpp"
#include "model/entry.hpp"

namespace minictk::archive {

/// Takes the content of files, one after another. A hard link is a file in the index with another's hash, and
/// does not come here.
class Sink {
public:
    virtual ~Sink() = default;
    /// The entry has all but its hash.
    virtual void begin(const Entry& file) = 0;
    virtual void write(std::string_view bytes) = 0;
    virtual void end(const Entry& file) = 0;
};

/// Told, often and from any thread, of each further share of the whole archive that has been read. It may
/// throw.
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

/// Tells `.tar.xz`, `.zip` and `.tar` apart by content. Only a zip can have several parts, up to
/// `most_parts`.
std::unique_ptr<Unpacker> open(VerifiedArchive archive, unsigned most_parts);

}  // namespace minictk::archive
