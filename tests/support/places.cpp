#include "support/places.hpp"

#include "base/sys/process.hpp"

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

}  // namespace minictk::test
