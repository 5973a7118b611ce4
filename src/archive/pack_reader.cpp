#include <algorithm>

#include "archive/pack.hpp"
#include "archive/stream.hpp"
#include "formats/pack_index.hpp"
#include "model/errors.hpp"
#include "model/limits.hpp"
#include "sys/folder.hpp"
#include "text/text.hpp"

namespace minictk::archive {
namespace {

/// A pack appears and goes by a rename of its folder, so a folder that lacks one of its files is damaged.
sys::File open_member(const sys::Path& folder, const std::string& name) {
    if (!sys::status(folder / name).is_file() && sys::status(folder).exists())
        throw bad_content("it has no file " + name);
    return {folder / name, sys::File::Access::read};
}

formats::PackIndex read_index(const sys::Path& folder) {
    const auto file = open_member(folder, "index.zst");
    const auto decode = decode_zstd(file, [](double /*share*/) {});
    std::string text;
    std::string buffer(64 << 10, '\0');
    while (const auto count = decode(buffer)) {
        text.append(buffer, 0, count);
        if (text.size() > limits::index_bytes) throw bad_content("its index is too large");
    }
    return formats::read_pack_index(text, "its index");
}

class Pack final : public Unpacker {
public:
    Pack(const sys::Path& folder, const Digest& archive) : folder_(folder), table_(read_index(folder)) {
        if (table_.archive != archive) throw bad_content("it was made of another archive");
    }

    [[nodiscard]] std::size_t parts() const override { return table_.parts.size(); }
    [[nodiscard]] FileIndex index() const override { return table_.files; }

    void read(std::size_t part, Sink& sink, const OnProgress& progress) override {
        const auto input = open_member(folder_, fmt::format("{}.zst", part));
        ReadAhead stream(
            decode_zstd(input, [&](double share) { progress(share / static_cast<double>(parts())); }));
        hash::Sha256 hasher;
        std::string_view pending;
        for (const auto position : table_.parts[part]) {
            const auto& file = table_.files[position];
            sink.begin(file);
            for (auto left = file.size; left > 0;) {
                if (pending.empty()) pending = stream.next();
                if (pending.empty()) throw bad_content("it ends early");
                const auto bytes = pending.substr(0, left);
                hasher.update(bytes);
                sink.write(bytes);
                pending.remove_prefix(bytes.size());
                left -= bytes.size();
            }
            if (hasher.finish() != file.sha256)
                throw bad_content(fmt::format("'{}' has the wrong hash", file.path.str()));
            sink.end(file);
        }
        if (!pending.empty() || !stream.next().empty()) throw bad_content("it is longer than its index says");
    }

private:
    sys::Path folder_;
    formats::PackIndex table_;
};

}  // namespace

std::unique_ptr<Unpacker> open_pack(const sys::Path& folder, const Digest& archive) {
    return std::make_unique<Pack>(folder, archive);
}

}  // namespace minictk::archive
