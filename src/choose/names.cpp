#include "choose/names.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "catalog/catalog.hpp"
#include "model/errors.hpp"
#include "sys/machine.hpp"
#include "text/text.hpp"

namespace minictk::choose {
namespace {

using Spellings = std::map<std::string, std::string>;

std::string fold(std::string_view name) {
    return replace_all(lowercase(name), "-", "_");
}

/// Every plain spelling, and what it means. Whole names win over short ones.
Spellings spellings(std::vector<std::string> keys) {
    keys.insert(keys.end(), catalog().toolkit.begin(), catalog().toolkit.end());
    keys.insert(keys.end(), catalog().driver.begin(), catalog().driver.end());
    Spellings result{{"all", "all"}};
    for (const auto& [group, members] : catalog().groups) result.emplace(group, group);
    for (const auto& key : keys) result.emplace(fold(key), catalog().identity(key));
    result.insert(catalog().aliases.begin(), catalog().aliases.end());
    for (const auto& key : keys) {
        for (const std::string_view prefix : {"cuda_", "lib"}) {
            if (key.starts_with(prefix))
                result.emplace(fold(key).substr(prefix.size()), catalog().identity(key));
        }
    }
    return result;
}

/// Looks a package up as it is, and then without the words that package managers put around a name.
std::optional<std::string> package_meaning(const std::string& name, const Spellings& known) {
    if (const auto found = known.find(name); found != known.end()) return found->second;
    std::optional<std::string> meaning;
    for (const auto& suffix : catalog().suffixes) {
        if (name.ends_with(suffix))
            meaning = package_meaning(name.substr(0, name.size() - suffix.size()), known);
    }
    for (const auto& prefix : catalog().prefixes) {
        if (!meaning && name.starts_with(prefix))
            meaning = package_meaning(name.substr(prefix.size()), known);
    }
    return meaning;
}

/// Takes `_linux_64` or `.x86_64`, and then `_12_4`, `_cu12` or `_cuda_12`, off the end of a folded name.
std::optional<Version> take_cuda_version(std::string& name) {
    name.resize(std::min({name.size(), name.find("_linux_"), name.find("_win_"), name.find(".x86_64"),
                          name.find(".aarch64")}));
    const auto digits = name.find_last_not_of("0123456789_") + 1;
    auto version = Version::parse(join(split(name.substr(digits), "_"), "."));
    if (!version) return std::nullopt;
    for (const std::string_view mark : {"_cuda", "_cu", ""}) {
        if (!name.substr(0, digits).ends_with(mark) || (mark.empty() && name[digits] != '_')) continue;
        name.resize(digits - mark.size());
        return version;
    }
    return std::nullopt;
}

/// A file as pins/names.json lists it: `libx` for `libx.so.12`, `libx.a`, `-lx`, `x.lib` and `x64_12.dll`.
/// Also gives the major that a shared library's name shows its component to have.
std::pair<std::string, std::optional<Version>> plain_file_name(std::string name) {
    if (name.starts_with("-l")) return {"lib" + name.substr(2), std::nullopt};
    if (name.ends_with(".dll") || name.ends_with(".lib"))
        return {"lib" + name.substr(0, std::min(name.find("64_"), name.size() - 4)), std::nullopt};
    if (name.ends_with(".a") || name.ends_with(".exe")) name.resize(name.rfind('.'));
    const auto shared = name.find(".so");
    if (!name.starts_with("lib") || shared == std::string::npos) return {name, std::nullopt};
    // Numbers below 10, as in libcuda.so.1, and years, as in libcupti.so.2025.1, follow no component's
    // version.
    const auto numbers = split(name.substr(shared + 3), ".");
    return {name.substr(0, shared),
            !numbers.empty() && numbers[0].size() == 2 ? Version::parse(numbers[0]) : std::nullopt};
}

std::optional<std::string> holder_of(const std::string& file, const Catalog::Lists& patterns) {
    for (const auto& [holder, own] : patterns) {
        if (any_glob_matches(own, file)) return holder;
    }
    return std::nullopt;
}

Error unknown(std::string_view text, const std::string& package, const Spellings& known) {
    const auto refuse = [&](const Hint& hint) {
        return bad_usage(fmt::format("unknown component '{}'", text), hint);
    };
    Spellings products;
    for (const auto& [product, data] : catalog().products) {
        products[product] = product;
        for (const auto& component : data.defaults) products[component] = product;
    }
    auto product = package_meaning(package, products);
    if (!product) product = holder_of(plain_file_name(lowercase(text)).first, catalog().product_files);
    if (product)
        return refuse(hint::because("it is a product of its own",
                                    hint::set("use {}", "--with", *product + "=VERSION")));

    std::vector<std::string> candidates;
    for (const auto& [spelling, meaning] : known) candidates.push_back(spelling);
    const auto nearest = closest(package, candidates);
    return refuse(nearest ? fmt::format("did you mean '{}'?", known.at(*nearest))
                          : hint::run("{} lists a release's components", "components VERSION"));
}

}  // namespace

std::vector<std::string> split_lists(const std::vector<std::string>& lists) {
    auto items = split(join(lists, ","), ", \t\r\n[]\"'");
    for (const auto& item : items) require_short(item);
    require_few(items.size(), limits::list_items);
    return items;
}

Name read_name(std::string_view text, const std::vector<std::string>& keys) {
    const auto known = spellings(keys);
    if (const auto found = known.find(fold(text)); found != known.end()) return {.meaning = found->second};

    // conda, pip and apt write CHANNEL::NAME=12.4.*, NAME==12.4.5.8 and NAME=12.4.131-1.
    const auto channel = text.rfind("::");
    const auto words = split(text.substr(channel == std::string_view::npos ? 0 : channel + 2), "=");
    auto package = words.empty() ? "" : fold(words[0]);
    Name name{.cuda = take_cuda_version(package)};
    if (words.size() > 1)
        name.own = Version::parse(join(split(words[1].substr(0, words[1].find('-')), ".*"), "."));
    if (auto meaning = package_meaning(package, known); meaning && (words.size() == 1 || name.own)) {
        name.meaning = std::move(*meaning);
        return name;
    }

    const auto [file, major] = plain_file_name(lowercase(text));
    if (const auto holder = holder_of(file, catalog().files); holder && words.size() == 1)
        return {.meaning = *holder, .own = major};
    if (const auto holder = holder_of(file, catalog().product_files); holder && known.contains(*holder))
        return {.meaning = known.at(*holder)};
    if (const auto program = known.find(fold(file)); program != known.end())
        return {.meaning = program->second, .own = major};
    throw unknown(text, package, known);
}

Platform platform_named(std::string_view text, std::string_view host) {
    require_short(text);
    if (const auto platform = Platform::find(text)) return *platform;
    auto processor = replace_all(lowercase(trim(text)), "/", "-");
    bool is_windows = host.starts_with("win");
    for (const std::string_view os : {"linux-", "windows-", "win-"}) {
        if (!processor.starts_with(os)) continue;
        is_windows = os.starts_with("win");
        processor.erase(0, os.size());
    }
    for (const auto platform : Platform::all()) {
        if (platform.is_windows() == is_windows &&
            is_among(processor, catalog().platform_names.at(std::string(platform.name))))
            return platform;
    }
    return Platform::named(text);
}

bool is_toolkit_file(std::string_view name) {
    return holder_of(plain_file_name(lowercase(name)).first, catalog().files).has_value();
}

Platform platform_or_own(std::string_view text) {
    const auto host = sys::host_platform();
    return platform_named(text.empty() ? host : text, host);
}

std::vector<Platform> platforms_named(const std::vector<std::string>& lists) {
    std::vector<Platform> platforms;
    for (const auto& name : split_lists(lists)) {
        if (std::ranges::count(platforms, platform_or_own(name)) == 0)
            platforms.push_back(platform_or_own(name));
    }
    return platforms;
}

FileSet file_set_named(const std::string& name) {
    if (const auto set = find_file_set(name.empty() ? "all" : lowercase(name))) return *set;
    throw bad_usage(fmt::format("unknown set of files '{}'", name.substr(0, 100)),
                    "use all, build or runtime");
}

std::vector<std::string> exclusions(const std::vector<std::string>& patterns) {
    require_few(patterns.size(), limits::patterns);
    std::set<std::string> tidy;
    for (const auto& pattern : patterns) {
        require_short(pattern, limits::path_bytes);
        tidy.insert(tidy_glob(pattern));
    }
    return {tidy.begin(), tidy.end()};
}

}  // namespace minictk::choose
