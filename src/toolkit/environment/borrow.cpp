#include "toolkit/environment/activate.hpp"

#include "base/sha256.hpp"
#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "fetch/cache/toolkits.hpp"

namespace minictk::environment {
namespace {

/// Each link's path and its target.
std::map<std::string, std::string> links_to(const detect::Needs& needs, const sys::Path& toolkit) {
    std::map<std::string, std::string> links;
    for (const auto& lender : needs.lenders) {
        for (const auto& name : sys::list(sys::real_path(lender / "include"))) {
            if (!name.starts_with("__") && !sys::is_present(toolkit / "include" / name))
                links.emplace("include/" + name, sys::text(lender / "include" / name));
        }
        for (const auto& name : sys::list(sys::real_path(lender / "lib"))) {
            const auto link_name = name.substr(0, name.find(".so")) + ".so";
            if (name.starts_with(link_name) && !sys::is_present(toolkit / "lib64" / link_name))
                links.emplace("lib/" + link_name, sys::text(lender / "lib" / name));
        }
    }
    return links;
}

}  // namespace

void borrow(const detect::Needs& needs, toolkit::OpenToolkit& toolkit, const sys::Path& cache,
            const Reporter& reporter, Activation& activation) {
    // The wheels' libraries go in front of the toolkit's, so that a program which looks for one finds the
    // wheel's.
    std::vector<std::string> libraries;
    for (const auto& lender : needs.lenders) {
        if (sys::is_present(lender / "lib")) libraries.push_back(sys::text(lender / "lib"));
    }
    auto& library_path = activation["LD_LIBRARY_PATH"].front;
    library_path.insert(library_path.begin(), libraries.begin(), libraries.end());

    const auto links = links_to(needs, toolkit.folder);
    if (links.empty()) return;
    if (cache.empty()) {
        throw bad_usage(
            "there is no cache for the links to what " + needs.who + " lends",
            hint::change("leave out {}", "--no-cache") | hint::set("name a folder with {}", "--cache-dir"));
    }
    std::string key;
    for (const auto& [path, target] : links) key += path + '\0' + target + '\0';
    const auto folder = cache::toolkit_named(cache, hash::sha256(key).hex());
    toolkit.leases.push_back(cache::use_toolkit(folder, reporter));
    if (!sys::is_present(folder)) {
        const sys::Temporary fresh(folder.parent_path() / sys::unique_name());
        for (const char* name : {"include", "lib"}) sys::make_folders(fresh.path() / name);
        for (const auto& [path, target] : links) sys::make_link(target, fresh.path() / path);
        // Another run may have been quicker.
        if (sys::try_move(fresh.path(), folder) && !sys::is_present(folder)) sys::move(fresh.path(), folder);
    }
    activation["CPATH"].front.push_back(sys::text(folder / "include"));
    for (const char* name : {"LIBRARY_PATH", "CMAKE_LIBRARY_PATH"})
        activation[name].front.push_back(sys::text(folder / "lib"));
}

}  // namespace minictk::environment
