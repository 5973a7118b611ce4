#include <algorithm>

#include "base/text/text.hpp"
#include "model/catalog/catalog.hpp"
#include "spec/names.hpp"

// Names of headers, libraries and programs, as builds and loaders report them missing.
namespace minictk::spec {
namespace {

/// Returns the table's rows for a file, starting with the row that best matches `release`.
std::vector<KnownFile> rows_for(const std::string& name, const Version& release) {
    auto rows = known_files(name);
    if (rows.empty() && name.find('/') != std::string::npos) {
        const auto rest = name.substr(name.find('/') + 1);
        // `cuda/12.8` is an environment module, not a header in CCCL's folder `cuda`.
        if (!rest.empty() && !Version::parse(rest)) rows = known_files(name.substr(0, name.find('/')) + "/*");
    }
    std::ranges::stable_sort(rows, std::greater(), [&](const KnownFile& row) {
        const bool is_by_hand = row.first.numbers().empty();
        const bool is_past = !is_by_hand && row.last.number(0) < release.number(0);
        const bool has_begun = !is_by_hand && row.first <= release;
        return std::tuple(!is_past, !is_by_hand, has_begun ? row.first : Version());
    });
    return rows;
}

/// The parts of a library's file name.
struct Library {
    std::string key;  ///< as pins/files.tsv would list it
    std::string numbers;
    std::string system;
};

/// Splits a name such as `libx.so.12`, `x64_12.dll`, `x.lib` or `x.exe`. Any other name becomes the key
/// unchanged.
Library library_named(const std::string& name) {
    const auto lowered = lowercase(name);
    const auto stem = name.substr(0, name.rfind('.'));
    if (lowered.ends_with(".exe")) return {stem, "", "win"};
    if (lowered.ends_with(".lib")) {
        const bool is_static = known_files("lib" + stem + ".so").empty() && stem != "cuda" && stem != "nvml";
        return {"lib" + stem + (is_static ? ".a" : ".so"), "", "win"};
    }
    if (lowered.ends_with(".dll")) {
        // A DLL's version is written as `_12` for 12, `_120_0` for 12.0, and `_128` for 12.8.
        auto pieces = split(stem, "_");
        const auto number =
            std::ranges::find_if(pieces, [](const auto& piece) { return Version::parse(piece).has_value(); });
        auto digits = number != pieces.end() ? *number : "";
        if (digits.size() == 3)
            digits = digits.ends_with('0') && lowered.find("builtins") == std::string::npos
                         ? digits.substr(0, 2)
                         : digits.insert(2, ".");
        return {"lib" + replace_all(join({pieces.begin(), number}, "_"), "64", "") + ".so", digits, "win"};
    }
    const auto shared = lowered.find(".so.");
    if (shared != std::string::npos) return {name.substr(0, shared + 3), name.substr(shared + 4), "linux"};
    return {name, "", lowered.ends_with(".so") || lowered.ends_with(".a") ? "linux" : ""};
}

std::optional<Name> file_named(const std::string& name, const Version& release) {
    auto [key, numbers, system] = library_named(name);
    if (lowercase(key) == "libnvml.so") key = "libnvidia-ml.so";
    auto rows = rows_for(key, release);
    if (rows.empty()) rows = rows_for("stubs/" + key, release);
    Name result{.file = name, .platform = split(system, " ")};
    for (const auto& row : rows) result.meanings.push_back(row.component);
    if (!rows.empty() && system != "win" && !rows[0].name.ends_with('*'))
        result.file = rows[0].name + (numbers.empty() ? "" : '.' + numbers);
    for (const auto& [product, patterns] : catalog().product_files) {
        if (result.meanings.empty() && name.find('/') == std::string::npos &&
            name.find('.') != std::string::npos && any_glob_matches(patterns, lowercase(key)) &&
            (!system.empty() || lowercase(name).find(".h") != std::string::npos)) {
            result.product = product;
            result.meanings = catalog().products.at(product).defaults;
        }
    }
    const auto version = Version::parse(numbers);
    if (result.meanings.empty() || (!numbers.empty() && !version)) return std::nullopt;
    // Other products name their components after their files, so the component that matches the file goes
    // first.
    if (result.meanings.size() > 1 && !result.product.empty()) {
        std::stable_partition(
            result.meanings.begin(), result.meanings.end(), [&](const std::string& component) {
                return lowercase(name).find(replace_all(component, "lib", "")) != std::string::npos;
            });
    }

    // The numbers in a library's name are its component's version, unless they are a year or the library is
    // known to be numbered separately.
    const bool are_its_own =
        !known_files(key + '.' + numbers).empty() ||
        (!result.product.empty() && catalog().products.at(result.product).has_own_library_numbers);
    if (is_among(lowercase(name), catalog().library_series)) {
        result.cuda.push_back({"=", Version::parse(std::to_string(version->number(0))).value()});
    } else if (version && version->number(0) < 2000 && !are_its_own) {
        result.own.push_back({"=", *version});
    }
    return result;
}

}  // namespace

std::optional<Name> read_file_name(std::string_view text, const Version& release, Platform platform) {
    if (text.starts_with("-l")) {
        const std::string stem(text.substr(2));
        if (platform.is_windows()) return file_named(stem + ".lib", release);
        auto shared = stem.ends_with("_static") ? std::nullopt : file_named("lib" + stem + ".so", release);
        return shared ? shared : file_named("lib" + stem + ".a", release);
    }
    // Try the path as written, and then the part after each `include/`. A path with no `include` folder falls
    // back to its file name alone.
    const auto path = '/' + std::string(text);
    const bool is_absolute = text.starts_with('/') || text.find(":/") == 1;
    auto name = is_absolute ? std::nullopt : file_named(path.substr(1), release);
    for (auto at = path.find("/include/"); !name && at != std::string::npos;
         at = path.find("/include/", at + 1))
        name = file_named(path.substr(at + (path.compare(at + 9, 5, "cccl/") == 0 ? 14 : 9)), release);
    const bool is_settled = name || path.rfind('/') == 0 || path.find("/include/") != std::string::npos;
    return is_settled ? name : file_named(path.substr(path.rfind('/') + 1), release);
}

bool is_drivers(std::string_view name) {
    const auto file = lowercase(name.substr(name.rfind('/') + 1));
    return !is_among(file, {"libnvidia-ml.so", "libnvidia-ml.a"}) &&
           any_glob_matches(catalog().driver_names, file);
}

bool is_toolkit_file(std::string_view name) {
    const auto file = read_file_name(name);
    return file && file->product.empty() && !is_drivers(name);
}

std::string releases_with(const std::string& file) {
    auto rows = known_files(file);
    if (rows.empty()) rows = known_files(library_named(file).key);
    if (rows.empty() || rows.front().first.numbers().empty()) return "check its name";
    const auto& newest = *std::ranges::max_element(rows, {}, &KnownFile::last);
    if (newest.gone) return "the last release that is known to have it is CUDA " + newest.last.label();
    return fmt::format("it is known to be in CUDA {} to {}, for Linux",
                       std::ranges::min_element(rows, {}, &KnownFile::first)->first.label(),
                       newest.last.label());
}

std::map<std::string, std::set<std::string>> headers_behind(const std::string& header,
                                                            const Version& release) {
    std::map<std::string, std::set<std::string>> found;
    for (std::vector<std::string> left{header}; !left.empty();) {
        const auto rows = rows_for(left.back(), release);
        left.pop_back();
        if (!rows.empty() && found[rows[0].component].insert(rows[0].name).second)
            left.insert(left.end(), rows[0].includes.begin(), rows[0].includes.end());
    }
    return found;
}

}  // namespace minictk::spec
