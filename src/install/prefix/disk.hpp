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

/// Something in a prefix that minictk did not put there. A folder stands for all that it holds.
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

    /// Forgets what it has seen, for when time has passed.
    void look_again();
    /// What lies behind a link counts as missing, so that nothing outside is ever read, moved or removed.
    sys::Status status(const RelativePath& path);
    /// Whether the entry is a file that has its size, time and mode.
    bool is_untouched(const Entry& entry);
    /// Whether the entry is on disk. A file with the right size and time is believed without being read.
    bool seems_intact(const Entry& entry);
    /// Whether what is there has the entry's content, whatever its time and mode. Files are hashed.
    bool has_content(const Entry& entry);
    /// Where someone else's link really leads, relative to its folder; "/" if that is outside the prefix.
    std::optional<std::string> foreign_link(const RelativePath& path);
    [[nodiscard]] std::vector<ForeignFile> foreign_files(const RelativePath& folder = {}) const;
    /// The mount points below the prefix.
    const std::vector<std::string>& mounts();
    /// Whether something is mounted at the path, below it, or between it and the prefix.
    bool touches_mount(const std::string& path);

    /// Equal for two paths that name one file on this system.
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

/// The folders that a tree lists or implies; a folder sorts before what it holds.
std::set<RelativePath> folders_of(const Tree& tree);

Digest hash_file(const sys::Path& path, const Reporter& reporter);

}  // namespace minictk::prefix
