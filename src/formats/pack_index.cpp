#include "formats/pack_index.hpp"

#include <set>

#include "formats/records.hpp"
#include "model/limits.hpp"

namespace minictk::formats {
namespace {

constexpr int pack_index_format = 1;

}  // namespace

std::string write_pack_index(const PackIndex& index) {
    const auto write_part = [](const std::vector<std::size_t>& part) {
        return Json::array(part, [](std::size_t position) { return position; });
    };
    return Json::object()
        .set("format", pack_index_format)
        .set("archive_sha256", index.archive.hex())
        .set("files", Json::array(index.files, write_entry))
        .set("parts", Json::array(index.parts, write_part))
        .dump();
}

PackIndex read_pack_index(std::string_view bytes, const std::string& origin) {
    const auto json = JsonView::parse(bytes, origin, "");
    json.require_format(pack_index_format);
    PackIndex index{.archive = json.at("archive_sha256").digest()};
    std::uint64_t total = 0;
    for (const auto& file : json.at("files").items()) {
        index.files.push_back(read_entry(file));
        total += index.files.back().size;
        if (total > limits::unpacked_bytes || index.files.size() > limits::archive_entries)
            json.fail("is too large");
    }

    std::set<std::pair<Digest, std::uint64_t>> stored;
    for (const auto& part : json.at("parts").items()) {
        auto& positions = index.parts.emplace_back();
        for (const auto& item : part.items()) {
            const auto position = item.count();
            if (position >= index.files.size() || !index.files[position].is_file())
                item.fail("names no file");
            positions.push_back(position);
            stored.emplace(index.files[position].sha256, index.files[position].size);
        }
    }
    if (index.parts.empty()) json.fail("has no parts");
    for (const auto& file : index.files) {
        if (file.is_file() && !stored.contains({file.sha256, file.size}))
            json.fail("lists a file that no part holds");
    }
    return index;
}

}  // namespace minictk::formats
