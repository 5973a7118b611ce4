#include <fmt/core.h>

#include <algorithm>

#include "cli/commands/commands.hpp"
#include "cli/options.hpp"
#include "ops/manage.hpp"
#include "sys/folder.hpp"
#include "text/text.hpp"

namespace minictk::cli {
namespace {

/// `path` as a receipt would spell it: below the prefix, with links resolved except in its last name.
std::string in_prefix(const sys::Path& path, const sys::Path& root) {
    const auto resolved = sys::real_path(path.has_parent_path() ? path.parent_path() : ".") / path.filename();
    const auto text = sys::text(resolved.lexically_relative(root));
    return sys::on_windows ? replace_all(text, "\\", "/") : text;
}

/// Several components own a file that they all bring with the same content.
std::vector<std::string> owners_of(const std::string& path, const Receipt& receipt) {
    std::vector<std::string> owners;
    for (const auto& component : receipt.components) {
        const auto is_it = [&](const PlacedEntry& file) { return file.entry.path.str() == path; };
        if (std::any_of(component.files.begin(), component.files.end(), is_it))
            owners.push_back(component.artifact.name);
    }
    for (const auto& entry : receipt.generated) {
        if (entry.path.str() == path) owners.emplace_back("minictk");
    }
    return owners;
}

int run_owner(const Call& call) {
    const auto root = read_prefix(call);
    const auto receipt = ops::peek_receipt(root, call.console.observer());
    const auto given = read_path(call, call.arguments.text("PATH"));
    for (const auto& candidate : {given, root / given}) {
        const auto path = in_prefix(candidate, root);
        const auto owners = owners_of(path, receipt);
        if (owners.empty()) continue;
        call.console.print(call.wants_json() ? Json::object().set("path", path).set("owners", owners).dump()
                                             : join(owners, "\n") + '\n');
        return 0;
    }
    throw Error(ErrorKind::failure,
                fmt::format("no component in {} brought a file {}", sys::text(root), sys::text(given)),
                "name a file, not a folder, by its path from the prefix or from here");
}

}  // namespace

Command owner_command() {
    return {"owner",
            "Name the component that brought a file",
            {"owner include/cuda_runtime.h"},
            {{"PATH", "", "A file, from the prefix or from here", Option::Count::required}, prefix_option()},
            run_owner};
}

}  // namespace minictk::cli
