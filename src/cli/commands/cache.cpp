#include <chrono>

#include "cli/commands/commands.hpp"

namespace minictk::cli {
namespace {

sys::Path cache_folder(const Call& call) {
    const auto folder = read_cache_dir(call);
    if (folder.empty())
        throw bad_usage("there is no cache, since there is no home folder", "name one with --cache-dir");
    return std::filesystem::absolute(folder);
}

std::uint64_t bytes_of(const std::vector<CacheEntry>& items) {
    std::uint64_t bytes = 0;
    for (const auto& item : items) bytes += item.size;
    return bytes;
}

int run_dir(const Call& call) {
    const auto path = sys::text(cache_folder(call));
    call.console.print(call.wants_json() ? Json::object().set("path", path).dump() : printable(path) + '\n');
    return 0;
}

/// Also adds a row for each.
Json describe_toolkits(const std::vector<CacheEntry>& toolkits, std::vector<std::vector<std::string>>& rows) {
    auto json = Json::array();
    for (const auto& item : toolkits) {
        Listing listing;
        try {
            listing = Toolkit({.prefix = item.prefix}).list();
        } catch (const Error&) {
            continue;  // it is being made, or its install failed
        }
        std::vector<std::string> names;
        for (const auto& component : listing.components) names.push_back(name_of(component));
        rows.push_back({"  CUDA " + listing.version, "", human_size(item.size), join(names, ", ")});
        json.push(Json::object()
                      .set("version", listing.version)
                      .set("components", names)
                      .set("prefix", sys::text(item.prefix))
                      .set("size", item.size));
    }
    return json;
}

int run_info(const Call& call) {
    const auto folder = cache_folder(call);
    const auto items = cache_entries(folder);
    auto json = Json::object().set("path", sys::text(folder)).set("size", bytes_of(items));
    std::vector<std::vector<std::string>> rows;
    for (const std::string name : {"packed", "original", "manifests", "partial", "store", "toolkits"}) {
        auto own = items;
        std::erase_if(own, [&](const CacheEntry& item) { return item.kind != name; });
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

int remove_where(const Call& call, const std::function<bool(const CacheEntry&)>& is_unwanted) {
    const auto removed = remove_cache_entries(cache_folder(call), is_unwanted);
    if (call.wants_json()) {
        call.console.print(Json::object().set("removed", removed.size()).set("size", bytes_of(removed)));
    } else {
        call.console.summary(
            fmt::format("Removed {} ({})", counted(removed.size(), "item"), human_size(bytes_of(removed))));
    }
    return 0;
}

int run_prune(const Call& call) {
    const std::chrono::days age(
        read_number("--older-than", call.arguments.text("--older-than", "30"), 0, 36'500));
    const auto cutoff = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now() - age);
    return remove_where(call, [&](const CacheEntry& item) {
        return item.kind == "partial" || item.last_used <= cutoff ||
               (call.arguments.has("--ci") && is_among(item.kind, {"store", "toolkits"}));
    });
}

}  // namespace

Command cache_command() {
    const auto folder = cache_dir_option();
    const Option age{"--older-than", "DAYS", "How long an entry must have gone unused (default: 30)"};
    return {
        .name = "cache",
        .summary = "Show or empty the cache",
        .examples = {"cache info", "cache prune --older-than 7"},
        .options = {folder},
        .children = {
            {.name = "dir",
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
             .summary = "Remove unfinished downloads and entries that have gone unused",
             .examples = {"cache prune --older-than 7"},
             .options = {folder,
                         age,
                         {"--ci", "", "Also remove what is unpacked, before a CI system saves the cache"}},
             .run = run_prune},
            {.name = "clean",
             .summary = "Remove every entry",
             .examples = {"cache clean"},
             .options = {folder},
             .run = [](const Call& call) { return remove_where(call, [](auto&) { return true; }); }}}};
}

}  // namespace minictk::cli
