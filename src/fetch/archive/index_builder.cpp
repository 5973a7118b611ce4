#include "fetch/archive/reader.hpp"

#include <algorithm>
#include <set>

#include "base/errors.hpp"
#include "base/limits.hpp"
#include "base/text/text.hpp"

namespace minictk::archive {
namespace {

Error refuse(std::string_view name, std::string_view problem) {
    return bad_content(fmt::format("the entry '{}' {}", name.substr(0, 200), problem));
}

}  // namespace

std::optional<Entry> IndexBuilder::admit(const Header& header) {
    using Type = Header::Type;
    if (++count_ > limits::archive_entries) {
        throw bad_content(fmt::format("it has more entries than the limit of {}", limits::archive_entries));
    }
    if (header.type == Type::special) throw refuse(header.name, "is a device, FIFO or socket");
    Entry entry{.path = strip(header.name, header.type == Type::folder)};
    if (entry.path.empty()) return std::nullopt;

    if (header.type == Type::file) {
        count_bytes(header.size);
        entry.executable = header.executable;
        entry.size = header.size;
        // Clamped to the range that every file system can store, so that the time reads back unchanged.
        entry.mtime = std::clamp<std::int64_t>(header.mtime, 0, limits::latest_time);
        return entry;
    }
    if (header.type == Type::folder) {
        entry.type = Entry::Type::folder;
    } else if (header.type == Type::link) {
        if (header.target.empty() || header.target.size() > limits::path_bytes ||
            !is_plain_text(header.target)) {
            throw refuse(header.name, "is a link with an unusable target");
        }
        entry.type = Entry::Type::link;
        entry.target = header.target;
    } else {
        const auto original = entries_.find(strip(header.target, false));
        if (original == entries_.end() || original->second.is_folder()) {
            throw refuse(header.name,
                         fmt::format("is a hard link to '{}', which is not an earlier file in the archive",
                                     header.target));
        }
        const auto path = entry.path;
        entry = original->second;
        entry.path = path;
        count_bytes(entry.size);
    }
    add(entry);
    return std::nullopt;
}

RelativePath IndexBuilder::strip(const std::string& name, bool is_folder) {
    const RelativePath path(name);
    if (path.empty() && is_folder) return {};  // "./"
    if (!is_folder && path.parent().empty()) throw refuse(name, "is not inside a top-level folder");
    if (!top_) top_ = path.first();
    if (path.first() != *top_) throw refuse(name, fmt::format("is outside the top-level folder '{}'", *top_));
    return path.without_first();
}

void IndexBuilder::add(const Entry& entry) {
    const auto [known, is_new] = entries_.try_emplace(entry.path, entry);
    if (!is_new && !known->second.same_content(entry))
        throw refuse(entry.path.str(), "appears twice, with different content");
}

void IndexBuilder::count_bytes(std::uint64_t bytes) {
    if (bytes > limits::unpacked_bytes - bytes_) {
        throw bad_content(fmt::format("it is larger than the unpacked size limit of {} GiB",
                                      limits::unpacked_bytes / limits::gib));
    }
    bytes_ += bytes;
}

FileIndex IndexBuilder::finish() const {
    if (!top_) throw bad_content("it is empty");
    std::set<RelativePath> implied;
    for (const auto& [path, entry] : entries_) {
        auto folder = path.parent();
        while (!folder.empty() && implied.insert(folder).second) folder = folder.parent();
    }
    FileIndex index;
    for (const auto& [path, entry] : entries_) {
        if (!entry.is_folder() || !implied.contains(path)) index.push_back(entry);
    }
    return index;
}

}  // namespace minictk::archive
