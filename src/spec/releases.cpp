#include "spec/releases.hpp"

#include <algorithm>
#include <set>

#include "base/errors.hpp"
#include "model/catalog/catalog.hpp"
#include "spec/names.hpp"

namespace minictk::spec {
namespace {

std::string tidy(std::string_view text) {
    auto result = lowercase(trim(text));
    return result.starts_with('v') ? result.substr(1) : result;
}

/// Extracts the release from a version as apt, pip, Spack, Docker, nvcc or NVIDIA's site writes it. Returns
/// an empty string if there is none.
std::string release_within(const std::string& label) {
    const auto start = std::min(label.find_first_of("0123456789"), label.size());
    const auto end = std::min(label.find_first_not_of("0123456789.", start), label.size());
    auto numbers = split(label.substr(start, end - start), ".");
    const auto rest = label.substr(end);
    const auto after = split(replace_all(rest, "update", " "), " -_.");
    // The macro CUDA_VERSION has 12040 for 12.4.
    if (numbers.size() == 1 && numbers[0].size() == 5 && numbers[0].ends_with('0'))
        return fmt::format("{}.{}", numbers[0].substr(0, 2),
                           parse_number(numbers[0].substr(2, 2)).value_or(0));
    if (numbers.size() == 1 && numbers[0].size() == 3) return numbers[0].insert(2, ".");
    const bool goes_on =
        numbers.size() == 1 || (numbers.size() == 2 && rest.find("update") != std::string::npos);
    for (const auto& word : after) {
        if (goes_on && numbers.size() < 3 && parse_number(word)) numbers.push_back(word);
    }
    if (numbers.size() == 1 && start > 0) numbers.emplace_back("x");
    return numbers.size() < 2 || numbers[0].size() != 2 ? "" : join(numbers, ".");
}

/// Returns the CUDA release label that the text means. If the text only resembles a release, throws an error
/// that gives the right spelling.
std::string cuda_label(std::string_view text, const std::string& label) {
    auto within = release_within(label);
    const auto version = Version::parse(label);
    if (version && label.find("-update") != std::string::npos) return within;
    for (const std::string component : {"nvcc", "cudart"}) {
        for (const auto& [own, releases] : known_versions("cuda_" + component)) {
            if (own.label() != within) continue;
            throw bad_usage(fmt::format("'{}' is the version of {} in CUDA {}, and not of a release", text,
                                        component, releases.back()),
                            "write it as " + releases.back());
        }
    }
    // A server with releases of its own may have a label such as 13.1.0-rc1.
    const auto suffix = label.substr(std::min(label.find('-'), label.size()));
    const bool is_own_label =
        version && version->numbers().size() > 2 &&
        !any_glob_matches({"-base*", "-cudnn*", "-devel*", "-runtime*", "-[0-9]*"}, suffix);
    if (within.empty() || within == label || label == within + ".x" || is_own_label) return label;
    throw bad_usage(fmt::format("'{}' is not a version of cuda", text), "write it as " + within);
}

void refuse_old_cuda(const Version& version) {
    const std::vector<std::uint64_t> first{11, 4, 2};
    const auto& numbers = version.numbers();
    const auto length = static_cast<std::ptrdiff_t>(std::min(numbers.size(), first.size()));
    if (!std::lexicographical_compare(numbers.begin(), numbers.end(), first.begin(), first.begin() + length))
        return;
    throw bad_usage(
        fmt::format("CUDA {} is too old: releases before 11.4.2 have no usable manifest", version.label()),
        "choose 11.4.2 or later, or use NVIDIA's own installer");
}

}  // namespace

std::vector<Version> matching_releases(std::string_view product, std::string_view text,
                                       const formats::Pins& pins) {
    require_short(text);
    const bool is_cuda = product == cuda_product;
    const auto pinned = pinned_versions(product, pins);
    auto label = tidy(text);
    if (label == "latest" && !pinned.empty()) return {pinned.rbegin(), pinned.rend()};
    if (is_cuda) label = cuda_label(text, label);
    const bool is_pattern = label.ends_with(".x");
    if (is_pattern) label.resize(label.size() - 2);

    const auto version = Version::parse(label);
    if (!version) {
        throw bad_usage(fmt::format("'{}' is not a version of {}", text, product),
                        "give a version such as 13.0.2, 13.0, 13.x or latest" |
                            hint::run("list the pinned releases with {}",
                                      is_cuda ? "versions" : fmt::format("versions --product {}", product)));
    }
    const auto length = version->numbers().size();
    if (is_cuda) refuse_old_cuda(*version);
    if (is_cuda && length == 1 && !is_pattern) {
        throw bad_usage(fmt::format("'{}' is an incomplete CUDA version", label),
                        fmt::format("write {0}.x for the newest {0}, or \"{0}.0\" in quotes: YAML turns an "
                                    "unquoted {0}.0 into {0}",
                                    label));
    }
    if (!is_pattern && std::ranges::binary_search(pinned, *version)) return {*version};

    // A full version can match as a prefix too, since some labels add a suffix, as NCCL's do:
    // 2.32.6-cuda12.9.
    const bool is_whole = !is_pattern && length > 2;
    std::vector<Version> matches;
    const auto suffix = label.substr(std::min(label.find_first_of("-+"), label.size()));
    std::copy_if(pinned.rbegin(), pinned.rend(), std::back_inserter(matches), [&](const Version& other) {
        return is_whole ? other.label().starts_with(label + '-')
                        : other.starts_with(*version) && other.label().ends_with(suffix);
    });
    // A wheel has a fourth number that its release's label lacks.
    const auto shorter = Version::parse(label.substr(0, label.rfind('.')));
    if (matches.empty() && !is_cuda && length == 4 && std::ranges::binary_search(pinned, shorter))
        return {*shorter};
    if (!matches.empty()) return matches;
    if (is_whole || (!is_cuda && !is_pattern && length == 2))
        return {*version};  // some products have releases such as 25.5
    throw bad_usage(fmt::format("no pinned release of {} matches '{}'", product, text),
                    nearby_releases(product, *version, pins) +
                        "; a release that is not pinned must be spelt out in full");
}

bool includes(std::string_view text, const Version& release) try {
    const formats::Pins only_this{{.release = {std::string(cuda_product), release, {}}}};
    return release_version(cuda_product, text, only_this) == release;
} catch (const Error&) {
    return false;
}

bool is_spelt_out(std::string_view text, const Version& version) {
    return tidy(text) == version.label();
}

std::string product_name(std::string_view text) {
    auto name = lowercase(trim(text));
    std::vector<std::string> known;
    for (const auto& [product, data] : catalog().products) known.push_back(product);
    if (name == cuda_product || std::ranges::binary_search(known, name)) return name;
    const auto nearest = closest(name, known);
    throw bad_usage(
        fmt::format("unknown product '{}'", text),
        nearest ? fmt::format("did you mean '{}'?", *nearest) : "the products are " + join(known, ", "));
}

std::vector<Version> pinned_versions(std::string_view product, const formats::Pins& pins) {
    std::set<Version> versions;
    for (const auto& pin : pins) {
        if (pin.release.product == product) versions.insert(pin.release.version);
    }
    return {versions.begin(), versions.end()};
}

std::string nearby_releases(std::string_view product, const Version& version, const formats::Pins& pins) {
    const auto pinned = pinned_versions(product, pins);
    const auto at = static_cast<std::size_t>(std::ranges::lower_bound(pinned, version) - pinned.begin());
    std::vector<std::string> labels;
    for (auto i = at - std::min<std::size_t>(at, 2); i < pinned.size() && labels.size() < 4; ++i) {
        if (pinned[i] != version) labels.push_back(pinned[i].label());
    }
    return labels.empty() ? "check the version" : "nearby pinned releases are " + join(labels, ", ");
}

}  // namespace minictk::spec
