#pragma once

#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/receipt.hpp"
#include "model/reporter.hpp"
#include "sys/folder.hpp"

namespace minictk::prefix {

/// Something in a prefix that its receipt does not list. A folder stands for all that it holds.
struct Stranger {
    std::string name;  ///< below the prefix; it need not be a valid `RelativePath`
    bool holds_files = true;
};

/// What is really in a prefix, beside the tree that its receipt lists. Answers are remembered.
class Disk {
public:
    Disk(sys::Path root, Tree listed);

    [[nodiscard]] const sys::Path& root() const { return root_; }
    [[nodiscard]] const Tree& listed() const { return listed_; }
    [[nodiscard]] bool is_listed(const std::string& path) const { return listed_keys_.contains(key(path)); }

    /// What lies behind a link counts as missing, so that nothing outside is ever read, moved or removed.
    sys::Status status(const RelativePath& path);
    /// Whether the entry is on disk. A file with the right size and time is believed.
    bool seems_intact(const Entry& entry, const Reporter& reporter);
    /// Whether what is there has the entry's content, whatever its time and mode. Files are hashed.
    bool has_content(const Entry& entry, const Reporter& reporter);
    /// Where someone else's link really leads, relative to its folder; "/" if that is outside the prefix.
    std::optional<std::string> foreign_link(const RelativePath& path);
    [[nodiscard]] std::vector<Stranger> strangers(const RelativePath& folder = {}) const;

    /// Equal for two paths that name one file on this system.
    static std::string key(const std::string& path);

private:
    void find_strangers(const std::string& folder, std::vector<Stranger>& found) const;

    sys::Path root_;
    Tree listed_;
    std::unordered_set<std::string> listed_keys_;  ///< of files and links
    std::unordered_set<std::string> folder_keys_;
    std::unordered_map<std::string, sys::Status> statuses_;
};

/// The folders that a tree lists or implies; a folder sorts before what it holds.
std::set<RelativePath> folders_of(const Tree& tree);

Digest hash_file(const sys::Path& path, const Reporter& reporter);

}  // namespace minictk::prefix
