#include <fmt/core.h>

#include <algorithm>

#include "archive/pack.hpp"
#include "archive/stream.hpp"
#include "formats/pack_index.hpp"
#include "model/limits.hpp"

namespace minictk::archive {
namespace {

/// To a cache, a file that cannot be read is one more kind of damage.
template <class Read>
auto as_damage(Read read) {
    try {
        return read();
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::failure) throw;
        throw Error(ErrorKind::check, error.what());
    }
}

formats::PackIndex read_index(const sys::Path& path) {
    const sys::File file(path, sys::File::Access::read);
    const auto decode = decode_zstd(file, [](double /*share*/) {});
    std::string text;
    std::string buffer(64 << 10, '\0');
    while (const auto count = decode(buffer)) {
        text.append(buffer, 0, count);
        if (text.size() > limits::index_bytes) throw Error(ErrorKind::check, "its index is too large");
    }
    return formats::read_pack_index(text, "its index");
}

class Pack final : public Unpacker {
public:
    /// Every part is opened now, so that removing the entry cannot disturb a reader.
    Pack(const sys::Path& folder, const Digest& archive) : table_(read_index(folder / "index.zst")) {
        if (table_.archive != archive) throw Error(ErrorKind::check, "it was made of another archive");
        for (std::size_t part = 0; part < table_.parts.size(); ++part) {
            files_.emplace_back(folder / fmt::format("{}.zst", part), sys::File::Access::read);
        }
    }

    [[nodiscard]] std::size_t parts() const override { return files_.size(); }
    [[nodiscard]] FileIndex index() const override { return table_.files; }

    void read(std::size_t part, Sink& sink, const Progress& progress) override {
        ReadAhead stream(decode_zstd(files_.at(part),
                                     [&](double share) { progress(share / static_cast<double>(parts())); }));
        const auto next = [&] { return as_damage([&] { return stream.next(); }); };
        hash::Sha256 hasher;
        std::string_view pending;
        for (const auto position : table_.parts[part]) {
            const auto& file = table_.files[position];
            sink.begin(file);
            for (auto left = file.size; left > 0;) {
                if (pending.empty()) pending = next();
                if (pending.empty()) throw Error(ErrorKind::check, "it ends early");
                const auto bytes = pending.substr(0, left);
                hasher.update(bytes);
                sink.write(bytes);
                pending.remove_prefix(bytes.size());
                left -= bytes.size();
            }
            if (hasher.finish() != file.sha256)
                throw Error(ErrorKind::check, fmt::format("'{}' has the wrong hash", file.path.str()));
            sink.end(file);
        }
        if (!pending.empty() || !next().empty())
            throw Error(ErrorKind::check, "it is longer than its index says");
    }

private:
    formats::PackIndex table_;
    std::vector<sys::File> files_;
};

}  // namespace

std::unique_ptr<Unpacker> open_pack(const sys::Path& folder, const Digest& archive) {
    return as_damage([&] { return std::make_unique<Pack>(folder, archive); });
}

}  // namespace minictk::archive
