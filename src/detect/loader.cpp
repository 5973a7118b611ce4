#include "detect/loader.hpp"

#include <deque>
#include <set>

#include "base/limits.hpp"
#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "detect/probe.hpp"
#include "model/catalog/catalog.hpp"
#include "spec/names.hpp"

namespace minictk::detect {

std::optional<Elf> elf_at(const sys::Path& path) {
    if (!sys::status(path).is_file()) return std::nullopt;
    const sys::File file(path, sys::File::Access::read);
    const auto read = [&, end = file.size()](std::uint64_t offset, std::size_t size) {
        std::string bytes;
        if (offset < end)
            file.read_range(offset, offset + size, [&](std::string_view piece) { bytes += piece; });
        return bytes;
    };
    return read_elf(read, sys::text(path));
}

bool is_nvidias(const std::string& library) {
    // The toolkit has an OpenCL loader, but so does the system, so using it says nothing about CUDA. These
    // patterns leave it out.
    return any_glob_matches({"libcal.so*", "libcu*.so*", "libn*.so*"}, library) &&
           !spec::is_drivers(library) && !spec::is_drivers(library + ".1") &&
           (catalog().find_elsewhere(library) != nullptr || spec::read_file_name(library));
}

Loader::Loader(const Variables& environment) {
    for (const auto& folder : split(sys::variable(environment, "LD_LIBRARY_PATH"), ":;"))
        library_path_.push_back(sys::native(folder));
    // Every format of ld.so.cache ends with the libraries' paths as strings, so the format need
    // not be parsed.
    const auto cache = sys::real_path("/etc/ld.so.cache");
    if (!sys::status(cache).is_file()) return;
    for (const auto& text : split(sys::read_file(cache, limits::index_bytes), std::string(1, '\0'))) {
        if (text.starts_with('/') && is_plain_text(text))
            cached_.emplace(text.substr(text.rfind('/') + 1), sys::native(text).parent_path());
    }
}

const Elf* Loader::elf(const sys::Path& path) {
    const auto [at, is_new] = files_.try_emplace(path);
    try {
        if (is_new && sys::is_present(path)) at->second = elf_at(sys::real_path(path));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is damaged, or for a 32-bit processor
    }
    return at->second ? &*at->second : nullptr;
}

sys::Path Loader::find(const std::string& library, std::vector<sys::Path> folders,
                       const std::string& processor) {
    for (auto [at, end] = cached_.equal_range(library); at != end; ++at) folders.push_back(at->second);
    std::ranges::copy(system_library_folders(), std::back_inserter(folders));
    for (const auto& folder : folders) {
        auto path = folder / sys::native(library);
        if (const auto* found = elf(path); found != nullptr && found->processor == processor) return path;
    }
    return {};
}

std::vector<Loader::Load> Loader::nvidia_libraries(const sys::Path& file,
                                                   const std::function<bool(const sys::Path&)>& follows) {
    std::vector<Load> loads;
    std::set<std::string> seen;
    // The files left to read, each with the RPATHs that it inherits from the files that loaded it.
    std::deque<std::pair<sys::Path, std::vector<sys::Path>>> left{{file, {}}};
    for (; !left.empty(); left.pop_front()) {
        const auto& [path, inherited] = left.front();
        const auto* object = elf(path);
        if (object == nullptr) continue;
        const auto origin = sys::text(path.parent_path());
        std::vector<sys::Path> own;
        for (const auto& folder : object->search_path)
            own.push_back(
                sys::native(replace_all(replace_all(folder, "${ORIGIN}", origin), "$ORIGIN", origin)));
        auto rpaths = inherited;
        if (object->is_rpath) rpaths.insert(rpaths.begin(), own.begin(), own.end());
        auto folders = object->is_rpath ? rpaths : own;
        folders.insert(object->is_rpath ? folders.end() : folders.begin(), library_path_.begin(),
                       library_path_.end());
        for (const auto& library : object->needed) {
            if (!is_plain_text(library) || !seen.insert(library).second) continue;
            const auto found = find(library, folders, object->processor);
            if (is_nvidias(library)) {
                loads.push_back({library, found.lexically_normal()});
            } else if (!found.empty() && !spec::is_drivers(library) && follows(found)) {
                left.emplace_back(found, rpaths);
            }
        }
    }
    return loads;
}

}  // namespace minictk::detect
