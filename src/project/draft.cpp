#include <algorithm>
#include <set>

#include "base/text/text.hpp"
#include "model/catalog/catalog.hpp"
#include "project/file.hpp"
#include "spec/names.hpp"

// The edits that `add` and `remove` make to `minictk.toml`.
namespace minictk::project {
namespace {

using Words = std::vector<std::string>;

/// Returns the product of an item such as `cudnn=9.14.0`. Unlike `spec::parse`, this accepts anything, so
/// that a faulty item can be replaced or removed.
std::string product_in(const std::string& item) {
    return lowercase(item.substr(0, item.find_first_of("=@")));
}

/// The text of a project's file, as it is being changed.
struct Draft {
    [[nodiscard]] Request request() const { return parse(text, file).request; }

    /// Replaces each name in the list `key` with the names that `keep` returns for it, and returns whether
    /// anything changed. One string in the list may hold several names.
    template <class Keep>
    bool rewrite(const std::string& key, Keep keep) {
        const bool is_with = key == "with";
        bool is_changed = false;
        const auto old = request();
        std::set<std::string> seen;
        for (const auto& item : is_with ? old.with : old.components) {
            if (!seen.insert(item).second) continue;
            const auto names = is_with ? spec::split_lists({item}) : spec::split_names({item});
            Words kept;
            for (const auto& name : names) std::ranges::copy(keep(name), std::back_inserter(kept));
            if (kept == names) continue;
            text = without_item(text, key, item);
            for (const auto& name : kept) text = with_item(text, key, name);
            is_changed = true;
        }
        return is_changed;
    }

    bool remove_product(const std::string& product) {
        return rewrite("with", [&](const std::string& item) {
            return product_in(item) == product ? Words() : Words{item};
        });
    }

    /// Removing one member of a group replaces the group's name with the remaining members.
    void remove(const std::string& unwanted) {
        const auto gone = meanings_of(unwanted);
        const bool was_product = remove_product(lowercase(unwanted));
        const auto keep = [&](const std::string& name) {
            auto members = meanings_of(name);
            if (lowercase(name) == lowercase(unwanted) || members == gone) return Words();
            if (members.size() == 1 && catalog().groups.contains(members[0]))
                members = catalog().groups.at(members[0]);
            const auto is_gone = [&](const std::string& member) { return is_among(member, gone); };
            return std::erase_if(members, is_gone) > 0 ? members : Words{name};
        };
        const bool follows_python = !parse(text, file).python.empty();
        if (!was_product && !follows_python && request().components.empty())
            text = with_item(text, "components", "mini");
        if (!rewrite("components", keep) && !was_product) {
            throw bad_usage(fmt::format("{} does not name '{}'", sys::text(file), unwanted),
                            "it names " + join(request().components, ", ") +
                                "; a dependency is removed together with the components that need it");
        }
        if (!was_product && !follows_python && request().components.empty())
            throw bad_usage("that would leave the project with no component",
                            hint::run("first run {}", "add NAME"));
    }

    void add(const std::string& name) {
        if (request().components.empty() && parse(text, file).python.empty())
            text = with_item(text, "components", "mini");
        if (std::ranges::count(spec::split_names(request().components), lowercase(name), lowercase) == 0)
            text = with_item(text, "components", name);
    }

    sys::Path file;
    std::string text;
};

}  // namespace

Words meanings_of(const std::string& name) {
    const auto known = spec::try_name(name);
    return known ? known->meanings : Words{lowercase(name)};
}

Project edited(const Project& project, const Edit& edit) {
    Draft draft{.file = project.file, .text = decode_text(project.bytes, sys::text(project.file))};
    const auto added = spec::split_names(edit.add);
    auto products = spec::split_lists(edit.with);
    Words named;
    for (const auto& list : {products, spec::split_lists(project.request.with)})
        std::ranges::transform(list, std::back_inserter(named), product_in);
    std::ranges::copy(spec::products_for(added, named), std::back_inserter(products));
    for (const auto& name : spec::split_names(edit.remove)) draft.remove(name);
    for (const auto& name : added) draft.add(name);
    for (const auto& item : products) {
        draft.remove_product(product_in(item));
        draft.text = with_item(draft.text, "with", item);
    }
    auto result = parse(encode_text(draft.text, project.bytes), project.file);
    for (const auto& name : added) {
        if (!project.lines.contains("components " + name)) result.lines["components " + name] = 0;
    }
    for (const auto& item : products) result.lines["with " + item] = 0;
    return result;
}

std::optional<std::string> without_edit(const std::string& current, const Project& before,
                                        const Project& after) {
    if (current == after.bytes) return before.bytes;
    const auto was = decode_text(before.bytes, "");
    const auto now = decode_text(after.bytes, "");
    // The edit is the text between the common prefix and the common suffix of the two versions. It is widened
    // to whole lines, with some unchanged text on either side, so that it can be found even if it only
    // deleted something.
    std::size_t start = 0;
    std::size_t end = 0;
    const auto shorter = std::min(was.size(), now.size());
    while (start < shorter && was[start] == now[start]) ++start;
    while (start + end < shorter && was[was.size() - end - 1] == now[now.size() - end - 1]) ++end;
    start = start < 2 ? 0 : now.rfind('\n', start - 2) + 1;
    end = now.size() - std::min(now.find('\n', now.size() - end), now.size());
    const auto ours = now.substr(start, now.size() - end - start);
    try {
        auto text = decode_text(current, "");
        const auto at = text.find(ours);
        if (at == std::string::npos || at != text.rfind(ours)) return std::nullopt;
        return encode_text(text.replace(at, ours.size(), was.substr(start, was.size() - end - start)),
                           current);
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace minictk::project
