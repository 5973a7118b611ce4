#include <zstd.h>

#include <filesystem>

#include "base/sys/folder.hpp"
#include "fetch/archive/pack_reader.hpp"
#include "fuzz/target.hpp"
#include "support/gathered.hpp"

namespace minictk::fuzz {
namespace {

sys::File file_with(std::string_view bytes) {
    const sys::Temporary path(std::filesystem::temp_directory_path() / sys::unique_name());
    sys::File file(path.path(), sys::File::Access::update);
    file.write(bytes);
    return file;
}

std::string compressed(std::string_view bytes) {
    std::string frame(ZSTD_compressBound(bytes.size()), '\0');
    frame.resize(ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), 1));
    return frame;
}

}  // namespace

// The input is an index as JSON, a line "--", and what every chunk holds: as it stands if it starts like a
// zstd frame, and compressed otherwise. The chunks' hashes are taken to match, as in a pack made to do harm.
void try_input(std::string_view bytes) {
    accepted([&] { return archive::read_index(file_with(bytes), {}); });
    const auto cut = std::min(bytes.find("\n--\n"), bytes.size());
    const auto stored =
        accepted([&] { return archive::read_index(file_with(compressed(bytes.substr(0, cut))), {}); });
    if (!stored) return;
    const auto& index = stored->index;
    for (const auto& file : index.files) {
        if (file.size > 1 << 20) return;  // it would only use up the fuzzer's memory
    }
    const auto rest = bytes.substr(std::min(cut + 4, bytes.size()));
    const auto chunk = rest.starts_with("\x28\xB5\x2F\xFD") ? std::string(rest) : compressed(rest);
    const auto filter = [](const Entry& entry) { return !entry.path.str().ends_with(".a"); };
    for (const bool hashes_files : {false, true}) {
        archive::Pack pack(index, filter, hashes_files,
                           [&](const formats::PackChunk&) { return file_with(chunk); });
        const auto contents = accepted([&] { return test::Gathered(pack).contents; });
        if (!contents || !hashes_files) continue;
        for (const auto& file : index.files) {
            const auto found = contents->find(file.path.str());
            require(found == contents->end() || hash::sha256(found->second) == file.sha256);
        }
    }
}

}  // namespace minictk::fuzz
