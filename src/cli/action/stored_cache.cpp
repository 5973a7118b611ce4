#include "cli/action/stored_cache.hpp"

#include <fmt/core.h>

#include <set>

#include "cache/buckets.hpp"
#include "cache/upkeep.hpp"
#include "text/text.hpp"

namespace minictk::cli::action {
namespace {

std::string_view bucket_of(const Settings& settings) {
    return settings.cache_form == CacheForm::packed ? cache::bucket::packed : cache::bucket::original;
}

}  // namespace

std::string key_prefix(const std::string& cache_key, const Inputs& inputs) {
    // No suffix can hold '@', so one key is never the start of another.
    return fmt::format("{}-{}{}{}@", cache_key, bucket_of(inputs.settings),
                       inputs.key_suffix.empty() ? "" : "-", inputs.key_suffix);
}

std::string next_key(const std::string& prefix, const std::string& newest) {
    return prefix + std::to_string(parse_number(newest.substr(newest.rfind('@') + 1)).value_or(0) + 1);
}

bool trim_to(const Outcome& outcome, const Settings& settings) {
    std::set<std::string> wanted;
    for (const auto& component : outcome.components) wanted.insert(component.sha256);
    auto lacking = wanted;
    cache::remove_items(settings.cache_dir, [&](const cache::Item& item) {
        if (item.bucket == cache::bucket::manifests || item.bucket == cache::bucket::seen) return false;
        const bool stays =
            item.bucket == bucket_of(settings) && item.digest && wanted.contains(item.digest->hex());
        if (stays) lacking.erase(item.digest->hex());
        return !stays;
    });
    return lacking.empty();
}

}  // namespace minictk::cli::action
