#include "spec/names.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "model/catalog/catalog.hpp"

// Names of packages, as apt, dnf, pip, conda, Spack and NVIDIA's installer for Windows write them.
namespace minictk::spec {
namespace {

using Spellings = std::map<std::string, std::string>;
using Words = std::vector<std::string>;

std::string fold(std::string_view name) {
    return replace_all(lowercase(name), "-", "_");
}

Words components_of(const Catalog::Product& product) {
    auto components = product.defaults;
    components.insert(components.end(), product.others.begin(), product.others.end());
    return components;
}

/// Returns a map from every plain spelling to its meaning. A full name wins over a shortened name.
Spellings spellings(Words keys) {
    keys.insert(keys.end(), catalog().toolkit.begin(), catalog().toolkit.end());
    keys.insert(keys.end(), catalog().driver.begin(), catalog().driver.end());
    Spellings result{{"all", "all"}};
    for (const auto& [group, members] : catalog().groups) result.emplace(group, group);
    for (const auto& [newer, older] : catalog().renamed) keys.push_back(newer);
    for (const auto& [name, product] : catalog().products)
        std::ranges::copy(components_of(product), std::back_inserter(keys));
    for (const auto& key : keys) result.emplace(fold(key), catalog().identity(key));
    result.insert(catalog().aliases.begin(), catalog().aliases.end());
    for (const auto& key : keys) {
        for (const std::string_view prefix : {"cuda_", "lib"}) {
            if (key.starts_with(prefix))
                result.emplace(fold(key).substr(prefix.size()), catalog().identity(key));
        }
    }
    for (const auto& [name, product] : catalog().products) {
        for (const char* prefix : {"", "lib"}) result.emplace(prefix + name, product.defaults.front());
    }
    return result;
}

/// Looks up a package name as written, and then without the prefixes that package managers add.
std::optional<std::string> meaning_of(const std::string& name, const Spellings& known) {
    if (const auto found = known.find(name); found != known.end()) return found->second;
    for (const auto& prefix : catalog().prefixes) {
        if (name.starts_with(prefix)) return meaning_of(name.substr(prefix.size()), known);
    }
    return std::nullopt;
}

bool is_platform_word(const std::string& word) {
    return std::ranges::any_of(Platform::all(), [&](Platform platform) { return fits({word}, platform); });
}

/// Returns 12.4 for "124" and "12.4", and 12 for "12" and "12x".
std::optional<Version> cuda_in(std::string digits) {
    if (digits.ends_with('x')) digits.pop_back();
    if (digits.size() == 3 && digits.find('.') == std::string::npos) digits.insert(2, ".");
    return Version::parse(digits);
}

/// Reads one name, piece by piece. Each function returns false for a piece that it does not understand.
struct NameReader {
    /// Reads a version, with any suffix that a package manager adds: `12.4.*`, `12.4.131-1`,
    /// `2.21.5-1+cuda12.4`, `13.0a0`.
    bool read_version(const std::string& comparison, const std::string& text, bool is_spack = false) {
        const auto end = std::min(text.find_first_not_of("0123456789."), text.size());
        const auto rest = text.substr(end);
        const auto version = Version::parse(join(split(text.substr(0, end), "."), "."));
        if (!version || !(rest.empty() || rest == "*" || rest == "x" || rest == "a0" ||
                          rest.starts_with("post") || rest[0] == '-' || rest[0] == '+' || rest[0] == '='))
            return text == "*";
        // A CUDA version can follow, in a package revision, a conda build string or Spack's suffix.
        if (const auto at = std::min(rest.find("cuda"), is_spack ? rest.find('-') : rest.size());
            at < rest.size()) {
            const auto start = std::min(rest.find_first_of("0123456789", at), rest.size());
            if (const auto cuda =
                    cuda_in(rest.substr(start, rest.find_first_not_of("0123456789.", start) - start)))
                name.cuda.push_back({"=", *cuda});
        }
        if (comparison == "~=") {
            const auto& label = version->label();
            return label.find('.') != std::string::npos && read_version(">=", label) &&
                   read_version("=", label.substr(0, label.rfind('.')));
        }
        name.own.push_back({comparison.starts_with("==") ? "=" : comparison, *version});
        return is_among(name.own.back().comparison, {"=", "!=", "<", "<=", ">", ">=", ":"});
    }

    bool read_bounds(const std::string& text) {
        if (text.starts_with('@')) {
            const auto range = text.substr(text.starts_with("@=") ? 2 : 1);
            const auto colon = range.find(':');
            if (colon == std::string::npos) return read_version("=", range, true);
            return (colon == 0 || read_version(">=", range.substr(0, colon))) &&
                   (colon + 1 == range.size() || read_version(":", range.substr(colon + 1)));
        }
        return std::ranges::all_of(split(text, ","), [&](const std::string& bound) {
            const auto end = std::min(bound.find_first_not_of("=<>~!"), bound.size());
            return read_version(bound.substr(0, end), bound.substr(end));
        });
    }

    /// Reads what follows the package's base name: `dev-12-4`, `cu12`, `cross-sbsa`,
    /// `12-4-12.4.5.8-1.x86_64`.
    bool read_tail(const Words& words) {
        for (std::size_t i = 0; i < words.size(); ++i) {
            const auto& word = words[i];
            const auto next = i + 1 < words.size() ? words[i + 1] : "";
            const auto number = Version::parse(word);
            const auto cuda = word.starts_with("cu") ? cuda_in(word.substr(word.starts_with("cuda") ? 4 : 2))
                                                     : std::nullopt;
            if (is_among(word, catalog().suffixes)) {
                name.is_static = name.is_static || word == "static";
                name.is_for_building = name.is_for_building || word.starts_with("dev") || word == "headers";
            } else if (word == "cross" && !is_platform_word(next)) {
                name.target =
                    Platform::named("win-arm64");  // only the installer for Windows names no platform
            } else if (word == "cross") {
                // NVIDIA's packages say "aarch64" for Jetson, and "sbsa" for Arm servers.
                name.target = Platform::named(words[++i] == "aarch64" ? "linux-tegra" : "linux-aarch64");
                if (!fits({next}, Platform::named("linux-aarch64"))) return false;
            } else if ((word == "linux" || word == "win") && next == "64") {
                name.platform.insert(name.platform.end(), {word, "amd64"});
                ++i;
            } else if (is_platform_word(word)) {
                name.platform.push_back(word);
            } else if (cuda) {
                name.cuda.push_back({"=", *cuda});
            } else if (number && number->numbers().size() == 1 && !has_version) {
                const bool has_minor = parse_number(next).has_value();
                name.cuda.push_back(
                    {"=", Version::parse(has_minor ? word + '.' + words[++i] : word).value()});
            } else if (number && !has_version) {
                // NVIDIA's installer for Windows has `nvcc_12.8`.
                const bool is_cudas = number->numbers().size() == 2 && name.cuda.empty() &&
                                      name.product.empty() && number->number(0) < 100;
                (is_cudas ? name.cuda : name.own).push_back({"=", *number});
                has_version = true;
            } else if (!(word == "cuda" && Version::parse(next)) &&
                       !(has_version && (parse_number(word) || is_among(word, {"all", "noarch"})))) {
                return false;  // the only other words allowed belong to a package's revision
            }
        }
        return true;
    }

    /// Takes the longest run of leading words that names a known package, and reads the rest as its tail. The
    /// package's name may end in a number, as `libcudnn9` does.
    bool read_package(std::string package, const Spellings& known) {
        for (const std::string_view ending : {".deb", ".rpm"}) {
            if (package.ends_with(ending)) package.resize(package.size() - ending.size());
        }
        for (const std::string word : {"amd64", "aarch64", "ppc64le", "noarch"})
            package = replace_all(replace_all(package, "x86_64", "amd64"), '.' + word, '_' + word);
        const auto whole = package;
        for (const auto& ending : catalog().without_files) package = replace_all(package, '_' + ending, "");
        const auto words = split(package, "_:+");
        for (auto end = words.end(); end != words.begin(); --end) {
            const auto start = join({words.begin(), end}, "_");
            const auto stem = start.substr(0, start.find_last_not_of("0123456789.") + 1);
            auto meaning = meaning_of(start, known);
            const auto number = meaning ? std::nullopt : Version::parse(start.substr(stem.size()));
            if (number) meaning = meaning_of(stem, known);
            if (!meaning) continue;
            name.meanings = {package == whole ? *meaning : "cuda_version"};
            name.is_for_building = start.ends_with("_dev");
            for (const auto& [product, data] : catalog().products) {
                if (is_among(*meaning, components_of(data))) name.product = product;
            }
            if (number)
                name.own.push_back({"=", is_among(stem + ".so." + number->label(), catalog().library_series)
                                             ? Version::parse("11").value()
                                             : *number});
            return read_tail({end, words.end()});
        }
        return false;
    }

    /// Reads a conda channel, such as `nvidia/label/cuda-12.4.0` or `conda-forge/linux-64`.
    bool read_channel(const std::string& channel) {
        return std::ranges::all_of(split(channel, "/"), [&](const std::string& word) {
            const auto release = word.starts_with("cuda-") ? Version::parse(word.substr(5)) : std::nullopt;
            if (release) name.cuda.push_back({"=", *release});
            return (!word.starts_with("linux-") && !word.starts_with("win-") && !word.starts_with("osx-")) ||
                   read_tail(split(word, "-"));
        });
    }

    bool read_marker(const std::string& marker) {
        const auto platforms =
            marker.empty() ? std::vector<Platform>() : platforms_ruled_out(marker.substr(1));
        if (platforms) name.skipped_on = *platforms;
        return platforms.has_value();
    }

    bool read(std::string text, const Spellings& known) {
        const auto take_from = [&](std::size_t at) {
            auto rest = text.substr(std::min(at, text.size()));
            text.resize(text.size() - rest.size());
            return rest;
        };
        const auto marker = take_from(text.find(';'));
        if (const auto at = text.rfind("::"); at != std::string::npos) {
            if (!read_channel(text.substr(0, at))) return false;
            text.erase(0, at + 2);
        }
        const auto bounds = take_from(text.find_first_of("=<>~!@"));
        const auto extras = split(take_from(text.find('[')), "[],");
        if (!read_package(fold(text), known) || !read_bounds(bounds) || !read_marker(marker)) return false;
        if (extras.empty()) return true;
        if (name.meanings.front() != "all") return false;
        name.meanings.clear();
        return std::ranges::all_of(extras, [&](const std::string& extra) {
            return known.contains(fold(extra)) && !name.meanings.emplace_back(known.at(fold(extra))).empty();
        });
    }

    Name name;
    bool has_version = false;
};

Error unknown(std::string_view text, const Name& so_far, const Spellings& known) {
    Words candidates;
    for (const auto& [spelling, meaning] : known) candidates.push_back(spelling);
    const auto lowered = fold(text);
    const auto package = lowered.substr(0, lowered.find_first_of("=<>~!@["));
    const auto nearest = closest(package, candidates);
    const auto list = hint::run("{} lists a release's components", "components VERSION");
    const auto message = fmt::format("unknown component '{}'", text);
    if (nearest && !(package + '_').starts_with(*nearest + '_'))
        return bad_usage(message, fmt::format("did you mean '{}'?", known.at(*nearest)));
    if (so_far.meanings.empty() || so_far.meanings.front() == "all") return bad_usage(message, list);
    return bad_usage(
        message,
        hint::because(
            fmt::format(
                "it starts like {}, but the rest is not a version, platform or extra that minictk knows",
                so_far.meanings.front()),
            list));
}

/// Reads a target of CMake's FindCUDAToolkit, such as CUDA::cublasLt. Returns nothing for an unknown target,
/// since `cuda::` may also be a conda channel.
std::optional<Name> read_cmake_target(std::string_view text, const Version& release, Platform platform) {
    if (!lowercase(text).starts_with("cuda::")) return std::nullopt;
    const auto target = lowercase(text.substr(6));
    if (any_glob_matches(catalog().cmake_targets_of_old_releases, target))
        throw bad_usage(
            fmt::format("'{}' is a library of CUDA 10 and earlier, which minictk cannot install", text),
            "change the build so that it does not need this library");
    for (const auto& [meaning, patterns] : catalog().cmake_targets) {
        if (target.find_first_of("-=<>~!@;") != std::string::npos || !any_glob_matches(patterns, target))
            continue;
        auto name = read_name(meaning, {}, release, platform);
        name.text = text;
        name.is_static = target.find("_static") != std::string::npos;
        return name;
    }
    return std::nullopt;
}

}  // namespace

bool fits(const std::vector<std::string>& words, Platform platform) {
    return std::ranges::all_of(words, [&](const std::string& word) {
        return word == (platform.is_windows() ? "win" : "linux") ||
               is_among(word, catalog().platform_names.at(std::string(platform.name))) ||
               (platform.name == "linux-tegra" && is_among(word, {"aarch64", "arm64"}));
    });
}

Name read_name(std::string_view text, const std::vector<std::string>& keys, const Version& release,
               Platform platform) {
    if (auto target = read_cmake_target(text, release, platform)) return *target;
    const auto known = spellings(keys);
    if (const auto* other = catalog().find_elsewhere(text); other != nullptr && !known.contains(fold(text)))
        throw bad_usage(fmt::format("'{}' is part of {}, which minictk does not install", text, other->title),
                        other->remedy);
    if (is_drivers(text) && !known.contains(fold(text))) {
        const bool is_library = lowercase(text).find(".so") != std::string::npos;
        throw bad_usage(
            fmt::format("'{}' is part of NVIDIA's driver, and minictk installs no driver", text),
            is_library
                ? "install the driver with the system's package manager; the toolkit has only stubs, which "
                  "`minictk run --stubs` uses to link and start a program on a machine with no driver"
                : "install it with the system's package manager; building needs no driver");
    }
    NameReader package;
    const bool is_package = package.read(lowercase(text), known);
    auto file = is_package ? std::nullopt : read_file_name(text, release, platform);
    if (!is_package && !file && text.starts_with("lib") &&
        (file = read_file_name("-l" + std::string(text.substr(3)), release)))
        file = {{.meanings = file->meanings, .product = file->product}};
    if (!is_package && !file) throw unknown(text, package.name, known);
    auto name = file.value_or(package.name);
    name.text = text;
    return name;
}

std::optional<Name> try_name(std::string_view text) try { return read_name(text, {}); } catch (const Error&) {
    return std::nullopt;
}

}  // namespace minictk::spec
