#include <algorithm>

#include "base/sys/folder.hpp"
#include "install/prefix/workspace.hpp"
#include "model/catalog/catalog.hpp"
#include "project/file.hpp"
#include "spec/names.hpp"
#include "toolkit/api.hpp"

namespace minictk {
namespace {

using Words = std::vector<std::string>;

/// The product of an item such as `cudnn=9.14.0`. Unlike `choose::products_named`, this refuses nothing, so
/// that a faulty item can be replaced or removed.
std::string product_in(const std::string& item) {
    return lowercase(item.substr(0, item.find_first_of("=@")));
}

/// What a name stands for. One that only a manifest knows stands for itself.
Words meanings_of(const std::string& name) try {
    return choose::read_name(name, {}).meanings;
} catch (const Error&) {
    return {lowercase(name)};
}

/// The text of a project's file, as it is being changed.
struct Draft {
    [[nodiscard]] Request request() const { return formats::read_project(text, file).request; }

    /// Puts what `keep` returns for each name of a list in its place. One string may hold several names.
    template <class Keep>
    bool rewrite(const std::string& key, Keep keep) {
        const bool is_with = key == "with";
        bool is_changed = false;
        const auto old = request();
        for (const auto& item : is_with ? old.with : old.components) {
            const auto names = is_with ? choose::split_lists({item}) : choose::split_names({item});
            Words kept;
            for (const auto& name : names) std::ranges::copy(keep(name), std::back_inserter(kept));
            if (kept == names) continue;
            text = formats::without_item(text, key, item);
            for (const auto& name : kept) text = formats::with_item(text, key, name);
            is_changed = true;
        }
        return is_changed;
    }

    bool remove_product(const std::string& product) {
        return rewrite("with", [&](const std::string& item) {
            return product_in(item) == product ? Words() : Words{item};
        });
    }

    /// A group that holds the component gives way to its other members.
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
        if (!was_product && request().components.empty())
            text = formats::with_item(text, "components", "mini");
        if (!rewrite("components", keep) && !was_product) {
            throw bad_usage(
                fmt::format("{} does not name '{}'", sys::text(file), unwanted),
                "it names " + join(request().components, ", ") + "; what those bring goes with them");
        }
        if (!was_product && request().components.empty())
            throw bad_usage("that would leave the project with no component",
                            hint::run("first run {}", "add NAME"));
    }

    void add(const std::string& name) {
        if (request().components.empty()) text = formats::with_item(text, "components", "mini");
        if (!is_among(lowercase(name), choose::split_names({lowercase(join(request().components, "\n"))})))
            text = formats::with_item(text, "components", name);
    }

    sys::Path file;
    std::string text;
};

/// Throws if something that was taken out of the file still comes with the rest.
void require_gone(const Words& names, const Outcome& outcome) {
    for (const auto& name : names) {
        const auto gone = meanings_of(name);
        for (const auto& component : outcome.components) {
            if (!component.parts.empty() || !is_among(catalog().identity(component.name), gone)) continue;
            throw failed(
                fmt::format("{} would still come with the project's other components", component.name),
                "remove those that bring it too, or leave its files out with the key `exclude`");
        }
    }
}

/// `current` without the edit that turned `before` into `after`. Nothing if the edited lines have changed
/// since.
std::optional<std::string> without_edit(std::string current, const std::string& before,
                                        const std::string& after) {
    if (current == after) return before;
    // The edit, widened to whole lines on both sides, so that it is never empty.
    auto start = static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
    const auto tail = static_cast<std::size_t>(
        std::mismatch(before.rbegin(), before.rend() - static_cast<std::ptrdiff_t>(start), after.rbegin(),
                      after.rend() - static_cast<std::ptrdiff_t>(start))
            .first -
        before.rbegin());
    start = start < 2 ? 0 : after.rfind('\n', start - 2) + 1;
    const auto kept = after.size() - std::min(after.find('\n', after.size() - tail), after.size());
    const auto edited = after.substr(start, after.size() - kept - start);
    const auto at = current.find(edited);
    if (at == std::string::npos || at != current.rfind(edited)) return std::nullopt;
    return current.replace(at, edited.size(), before.substr(start, before.size() - kept - start));
}

}  // namespace

Outcome change_project(const std::filesystem::path& file, const ProjectChange& change,
                       const Settings& settings, const Observer& observer) {
    const Reporter reporter(observer);
    const prefix::OutputFile output(file, reporter);
    const auto before = output.read();
    Draft draft{.file = file, .text = decode_text(before, sys::text(file))};
    const auto lock_file = formats::read_project(draft.text, file).lock_file();
    const auto lock_file_before = sys::is_present(lock_file)
                                      ? std::optional(prefix::OutputFile(lock_file, reporter).read())
                                      : std::nullopt;
    const auto removed = choose::split_names(change.remove);
    for (const auto& name : removed) draft.remove(name);
    for (const auto& name : choose::split_names(change.add)) draft.add(name);
    for (const auto& item : choose::split_lists(change.with)) {
        draft.remove_product(product_in(item));
        draft.text = formats::with_item(draft.text, "with", item);
    }

    // The file keeps its byte order mark, which `decode_text` took off.
    const std::string mark = "\xEF\xBB\xBF";
    const auto after = (before.starts_with(mark) ? mark : "") + draft.text;
    output.write(after);
    try {
        if (!removed.empty()) require_gone(removed, resolve({.project = file}, {}, settings, observer));
        return api::with_intent({.request = {.project = file}, .target = {}, .settings = settings}, observer,
                                [](Session& session, Intent& intent) {
                                    const auto locked = api::lock_file_for(session, intent);
                                    api::follow_release(intent, locked);
                                    return api::install_in(session, intent, &locked, api::IfInUse::refuse);
                                });
    } catch (...) {
        if (const auto text = without_edit(output.read(), before, after)) output.write(*text);
        if (lock_file_before) prefix::OutputFile(lock_file, Reporter()).write(*lock_file_before);
        if (!lock_file_before) sys::try_remove_file(lock_file);
        throw;
    }
}

}  // namespace minictk
