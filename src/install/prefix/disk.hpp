#pragma once

#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/reporter.hpp"
#include "base/sys/folder.hpp"
#include "model/receipt.hpp"

namespace minictk::prefix {

/// A file, link or folder in a prefix that minictk did not put there. A foreign folder is listed once, and
/// its contents are not listed.
struct ForeignFile {
    std::string name;         ///< below the prefix; it need not be a valid `RelativePath`
    bool holds_files = true;  ///< false for a folder with nothing but empty folders in it
};

/// Compares what is really in a prefix with what its receipt lists. Each path is looked at once.
class Disk {
public:
    Disk(sys::Path root, std::optional<Receipt> receipt, const Reporter& reporter);

    [[nodiscard]] const sys::Path& root() const { return root_; }
    [[nodiscard]] const std::optional<Receipt>& receipt() const { return receipt_; }
    [[nodiscard]] Receipt take_receipt() && { return std::move(receipt_.value()); }
    /// The receipt's tree.
    [[nodiscard]] const Tree& listed() const;
    /// Whether the receipt has a file or link at the path.
    [[nodiscard]] bool is_listed(const std::string& path) const { return keys().files.contains(key(path)); }
    [[nodiscard]] bool is_listed_folder(const std::string& path) const {
        return keys().folders.contains(key(path));
    }

    /// Discards the cached statuses and mounts. Call it when the prefix may have changed.
    void look_again();
    /// Returns the path's status. A path that passes through a link counts as missing, so that nothing
    /// outside the prefix is ever read, moved or removed.
    sys::Status status(const RelativePath& path);
    /// Returns true if the entry is a file, and the file on disk has the entry's size, time and mode.
    bool is_untouched(const Entry& entry);
    /// Returns true if the entry is on disk and undamaged. A file with the right size, time and mode is
    /// trusted without being read. A file whose time differs is hashed.
    bool seems_intact(const Entry& entry);
    /// Returns true if the entry's path has the entry's content, whatever its time and mode.
    /// Files are hashed.
    bool has_content(const Entry& entry);
    /// If a foreign link is at the path, returns its fully resolved target, relative to the link's folder.
    /// Returns "/" for a target outside the prefix.
    std::optional<std::string> foreign_link(const RelativePath& path);
    [[nodiscard]] std::vector<ForeignFile> foreign_files(const RelativePath& folder = {}) const;
    /// The mount points below the prefix.
    const std::vector<std::string>& mounts();
    /// Whether something is mounted at the path, below it, or between it and the prefix.
    bool touches_mount(const std::string& path);

    /// Returns a key for comparing paths: in lower case on Windows, and unchanged elsewhere.
    static std::string key(const std::string& path);

private:
    struct Keys {
        std::unordered_set<std::string> files;  ///< and links
        std::unordered_set<std::string> folders;
    };

    /// The keys of the listed paths. They are made on first use, since a check for damage needs none.
    const Keys& keys() const;
    void find_foreign(const std::string& folder, std::vector<ForeignFile>& found) const;

    sys::Path root_;
    std::optional<Receipt> receipt_;
    const Reporter& reporter_;
    mutable std::optional<Tree> listed_;
    mutable std::optional<Keys> keys_;
    std::unordered_map<std::string, sys::Status> statuses_;
    std::optional<std::vector<std::string>> mounts_;
};

/// Returns the tree's folders, including the parents of all its entries. A folder sorts before its contents.
std::set<RelativePath> folders_of(const Tree& tree);

Digest hash_file(const sys::Path& path, const Reporter& reporter);

}  // namespace minictk::prefix
