#include <chrono>

#include "cli/commands/commands.hpp"
#include "fetch/cache/toolkits.hpp"
#include "fetch/cache/upkeep.hpp"
#include "install/change/retire.hpp"

namespace minictk::cli {
namespace {

sys::Path cache_folder(const Call& call) {
    const auto folder = read_cache_dir(call);
    if (folder.empty())
        throw bad_usage("there is no cache, since there is no home folder",
                        "name a cache folder with --cache-dir");
    return std::filesystem::absolute(folder);
}

std::uint64_t bytes_of(const std::vector<cache::Item>& items) {
    std::uint64_t bytes = 0;
    for (const auto& item : items) bytes += item.bytes;
    return bytes;
}

int run_dir(const Call& call) {
    const auto path = sys::text(cache_folder(call));
    call.console.print(call.wants_json() ? Json::object().set("path", path).dump() : printable(path) + '\n');
    return 0;
}

/// Returns the folder that has a toolkit's files. A retired toolkit's files have been moved to another
/// folder.
sys::Path files_of(const cache::Item& item) {
    const auto folder = cache::toolkit_prefix(item.path);
    return sys::is_present(change::retired_folder(folder)) ? change::retired_folder(folder) : folder;
}

/// Whether the item is the current toolkit of a project that still exists, or of an attached environment.
bool is_wanted(const cache::Item& item) {
    const auto folder = cache::toolkit_prefix(item.path);
    if (item.kind() == "toolkits" && cache::is_kept(folder)) return true;
    const auto owner = cache::project_of(folder);
    return !owner.empty() && files_of(item) == folder && sys::is_present(owner / project::file_name);
}

/// Returns a title such as "CUDA 13.0.2 of /src/app", or an empty string if the item is not a complete
/// toolkit.
std::string title_of(const cache::Item& item) try {
    const auto owner = cache::project_of(cache::toolkit_prefix(item.path));
    return fmt::format("CUDA {} {} {}", prefix::require_receipt(files_of(item)).cuda.label(),
                       owner.empty() ? "in" : "of", sys::text(owner.empty() ? item.path : owner));
} catch (const Error&) {
    return {};
}

/// Returns the toolkits as JSON, and adds a row for each toolkit to `rows`.
Json describe_toolkits(const std::vector<cache::Item>& toolkits,
                       std::vector<std::vector<std::string>>& rows) {
    auto json = Json::array();
    for (const auto& item : toolkits) {
        const auto folder = files_of(item);
        Receipt receipt;
        try {
            receipt = prefix::require_receipt(folder);
        } catch (const Error&) {
            continue;  // it is being made, or its install failed
        }
        std::vector<std::string> names;
        for (const auto& component : receipt.components) names.push_back(component.artifact.label());
        rows.push_back({"  CUDA " + receipt.cuda.label(), "", human_size(item.bytes), join(names, ", ")});
        json.push(Json::object()
                      .set("version", receipt.cuda.label())
                      .set("components", names)
                      .set("prefix", sys::text(folder))
                      .set("size", item.bytes));
    }
    return json;
}

int run_info(const Call& call) {
    const auto folder = cache_folder(call);
    const auto items = cache::items(folder);
    auto json = Json::object().set("path", sys::text(folder)).set("size", bytes_of(items));
    std::vector<std::vector<std::string>> rows;
    for (const std::string name : {"packed", "original", "manifests", "partial", "store", "toolkits"}) {
        auto own = items;
        std::erase_if(own, [&](const cache::Item& item) { return item.kind() != name; });
        auto fields = Json::object().set("entries", own.size()).set("size", bytes_of(own));
        rows.push_back({name, std::to_string(own.size()), human_size(bytes_of(own))});
        if (name == "toolkits") fields.set("list", describe_toolkits(own, rows));
        json.set(name, std::move(fields));
    }
    if (call.wants_json()) {
        call.console.print(json);
    } else {
        call.console.line(fmt::format("{}: {}", sys::text(folder), human_size(bytes_of(items))));
        call.console.print(table(rows));
    }
    return 0;
}

/// Removes the cache items for which `is_unwanted` is true, and reports them. A toolkit into which the user
/// has put files is kept, unless `is_clean` is set.
int remove_where(const Call& call, const std::function<bool(const cache::Item&)>& is_unwanted,
                 bool is_clean) {
    std::map<sys::Path, std::string> titles;
    const auto removed = cache::remove_items(cache_folder(call), [&](const cache::Item& item) {
        if (!is_unwanted(item)) return false;
        if (item.kind() != "toolkits") return true;
        titles[item.path] = title_of(item);
        const auto folder = files_of(item);
        const auto files = toolkit::users_files(folder);
        if (!files.empty()) {
            call.console.warn(fmt::format("{} {}, which holds files that minictk did not install: {}",
                                          is_clean ? "removing" : "keeping", sys::text(folder),
                                          join_some(files)));
        }
        return is_clean || files.empty();
    });
    for (const auto& item : removed) {
        if (!titles[item.path].empty()) call.console.note("removed " + titles[item.path]);
    }
    call.report(
        Json::object().set("removed", removed.size()).set("size", bytes_of(removed)),
        fmt::format("Removed {} ({})", counted(removed.size(), "item"), human_size(bytes_of(removed))));
    return 0;
}

int run_prune(const Call& call) {
    const std::chrono::days age(
        read_number("--older-than", call.arguments.text("--older-than", "30"), 0, 36'500));
    const auto cutoff = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now() - age);
    return remove_where(
        call,
        [&](const cache::Item& item) {
            return item.kind() == "partial" || (item.last_used <= cutoff && !is_wanted(item)) ||
                   (call.arguments.has("--ci") && is_among(item.kind(), {"store", "toolkits"}));
        },
        false);
}

}  // namespace

Command cache_command() {
    const auto folder = cache_dir_option();
    const Option age{"--older-than", "DAYS",
                     "Remove entries that have not been used for this many days (default: 30)"};
    return {.name = "cache",
            .summary = "Show or empty the cache",
            .examples = {"cache info", "cache prune --older-than 7"},
            .options = {folder},
            .children = {{.name = "dir",
                          .summary = "Print the cache's folder",
                          .examples = {"cache dir"},
                          .options = {folder},
                          .run = run_dir},
                         {.name = "info",
                          .summary = "Show what the cache holds",
                          .examples = {"cache info --json"},
                          .options = {folder},
                          .run = run_info},
                         {.name = "prune",
                          .summary = "Remove unfinished downloads and unused entries, but keep the current "
                                     "toolkits of projects and attached environments",
                          .examples = {"cache prune --older-than 7"},
                          .options = {folder,
                                      age,
                                      {"--ci", "",
                                       "Also remove the unpacked files and toolkits, to shrink the cache "
                                       "before a CI system saves it"}},
                          .run = run_prune},
                         {.name = "clean",
                          .summary = "Remove every entry",
                          .examples = {"cache clean"},
                          .options = {folder},
                          .run = [](const Call& call) {
                              return remove_where(
                                  call, [](auto&) { return true; }, true);
                          }}}};
}

}  // namespace minictk::cli
