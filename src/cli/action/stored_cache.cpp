#include "cli/action/action.hpp"

#include <set>

#include "fetch/cache/upkeep.hpp"

namespace minictk::cli::action {
namespace {

std::string_view kind_kept(const Settings& settings) {
    return settings.cache_form == CacheForm::original ? "original" : "packed";
}

}  // namespace

std::string key_prefix(const std::string& cache_key, const Inputs& inputs) {
    // GitHub restores an entry by the start of its key. A suffix cannot contain '@', so entries with other
    // suffixes never match. Every version of minictk can read the entries of earlier versions, so "v1" stays
    // the same and those entries are still found.
    return fmt::format("{}-{}-v1{}{}@", cache_key, kind_kept(inputs.job->settings),
                       inputs.key_suffix.empty() ? "" : "-", inputs.key_suffix);
}

std::string next_key(const std::string& prefix, const std::string& newest) {
    return prefix + std::to_string(parse_number(newest.substr(newest.rfind('@') + 1)).value_or(0) + 1);
}

bool trim_to(const std::vector<Artifact>& artifacts, const Settings& settings) {
    std::set<std::optional<Digest>> wanted;
    for (const auto& artifact : artifacts) wanted.insert(artifact.sha256);
    auto lacking = wanted;
    cache::remove_items(settings.cache_dir, [&](const cache::Item& entry) {
        if (entry.kind() == "manifests" || entry.kind() == "seen") return false;
        const bool stays = entry.kind() == kind_kept(settings) && wanted.contains(entry.digest);
        if (stays) lacking.erase(entry.digest);
        return !stays;
    });
    return lacking.empty();
}

}  // namespace minictk::cli::action
