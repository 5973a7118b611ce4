#include "support/places.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "base/sha256.hpp"
#include "base/sys/file.hpp"
#include "base/sys/process.hpp"
#include "model/formats/pins.hpp"

namespace minictk::test {
namespace {

sys::Path from_environment(std::string_view name, const sys::Path& otherwise) {
    const auto environment = sys::environment();
    const auto found = environment.find(name);
    return std::filesystem::absolute(found == environment.end() ? otherwise : sys::native(found->second));
}

}  // namespace

sys::Path source_folder() {
    return std::filesystem::absolute(sys::native(MINICTK_SOURCE_DIR));
}

sys::Path program() {
    return from_environment("MINICTK_PROGRAM", sys::native(MINICTK_PROGRAM));
}

sys::Path shared_folder() {
    const auto folder = from_environment("MINICTK_SHARED", source_folder().parent_path() / "shared");
    return std::filesystem::is_directory(folder / "manifests") ? folder : sys::Path();
}

sys::Path folder_with_real_manifest() {
    for (const auto& folder :
         {from_environment("MINICTK_TEST_MIRROR", source_folder()), shared_folder() / "manifests/cuda"}) {
        const auto file = folder / "redistrib_13.0.2.json";
        if (!std::filesystem::is_regular_file(file)) continue;
        const auto digest = hash::sha256(sys::read_file(file, limits::manifest_bytes));
        const auto is_its_pin = [&](const formats::Pin& pin) { return pin.release.manifest == digest; };
        if (std::ranges::any_of(formats::builtin_pins(), is_its_pin)) return folder;
    }
    return {};
}

}  // namespace minictk::test
