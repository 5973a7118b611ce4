#include "hash/sha256.hpp"

#include "text/text.hpp"

namespace minictk::hash {

Digest contents(const FileIndex& index) {
    Sha256 hasher;
    // Paths and link targets hold no control characters, so no name can imitate the separators. Times are
    // left out, since a zip's times depend on the reader's time zone.
    for (const auto& entry : index) {
        const auto what = entry.is_folder() ? "folder"
                          : entry.is_link()
                              ? "link\t" + entry.target
                              : (entry.executable ? "executable\t" : "file\t") + entry.sha256.hex();
        hasher.update(fmt::format("{}\t{}\n", entry.path.str(), what));
    }
    return hasher.finish();
}

}  // namespace minictk::hash
