#include "base/sha256.hpp"
#include "fetch/cache/toolkits.hpp"
#include "toolkit/environment/activate.hpp"

namespace minictk::environment {
namespace {

/// The folders whose entries are linked one by one. nvcc treats the folder above `bin` as the toolkit's root.
const std::vector<std::string> merged_folders{"bin", "include", "lib64"};

std::map<std::string, std::string> links_for(const toolkit::OpenToolkit& toolkit,
                                             const std::map<std::string, sys::Path>& more) {
    const auto& root = toolkit.folder;
    std::map<std::string, std::string> links{{"lib", "lib64"}};
    for (const auto& name : sys::list(root)) {
        const auto path = root / sys::native(name);
        if (is_among(name, merged_folders)) {
            for (const auto& entry : sys::list(path))
                links.emplace(name + '/' + entry, sys::text(path / sys::native(entry)));
        } else if (name == "targets") {
            // For the toolkit's own platform, `targets` has only links, which must point to the merged
            // folders.
            for (const auto& target : sys::list(path)) {
                const auto place = "targets/" + target;
                if (sys::status(root / place / "include").is_link() && !sys::status(root / place).is_link()) {
                    links.insert({{place + "/include", "../../include"}, {place + "/lib", "../../lib64"}});
                } else {
                    links.emplace(place, sys::status(root / place).is_link() ? sys::read_link(root / place)
                                                                             : sys::text(root / place));
                }
            }
        } else if (!name.starts_with('.')) {
            links.emplace(name, sys::text(path));
        }
    }
    for (const auto& [path, target] : more) links.emplace(path, sys::text(target));
    return links;
}

}  // namespace

sys::Path merged_tree(toolkit::OpenToolkit& toolkit, const std::map<std::string, sys::Path>& more,
                      const std::string& key, const sys::Path& cache, const Reporter& reporter) {
    auto tree = cache::toolkit_named(cache, "merged-" + hash::sha256(key).hex().substr(0, 16));
    toolkit.leases.push_back(cache::use_toolkit(tree, reporter));
    const auto links = links_for(toolkit, more);
    // Each link is replaced atomically, and a link that still works is never removed, since another command
    // may be using it.
    for (const auto& [path, target] : links) {
        const auto link = tree / sys::native(path);
        if (sys::status(link).is_link() && sys::read_link(link) == target) continue;
        sys::make_folders(link.parent_path());
        const sys::Temporary fresh(tree.parent_path() / sys::unique_name());
        sys::make_link(target, fresh.path());
        sys::move(fresh.path(), link);
    }
    for (const auto& folder : merged_folders) {
        for (const auto& name : sys::list(tree / folder)) {
            const auto link = tree / folder / sys::native(name);
            if (!links.contains(folder + '/' + name) && !sys::is_present(sys::real_path(link)))
                sys::try_remove_file(link);
        }
    }
    return tree;
}

}  // namespace minictk::environment
