#include "base/sha256.hpp"

#include "base/text/text.hpp"
#include "model/entry.hpp"

namespace minictk {

Digest content_hash(const FileIndex& index) {
    hash::Sha256 hasher;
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

}  // namespace minictk
