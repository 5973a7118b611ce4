#include "ops/assemble.hpp"

#include "layout/generated.hpp"
#include "prefix/times.hpp"

namespace minictk::ops {

Assembly assemble(const Wanted& wanted, InstalledComponents staged, prefix::Disk& disk, bool from_scratch,
                  sys::Time now) {
    const bool has_links = !wanted.platform.is_windows() && !sys::on_windows;
    const auto is_taken = [&](const RelativePath& path) {
        return !from_scratch && !disk.is_listed(path.str()) && disk.status(path).exists();
    };
    layout::MergeRules merge_rules{.windows = !has_links};
    layout::GenerateRules generate_rules{.links = has_links, .is_taken = is_taken};
    if (!from_scratch) {
        merge_rules.existing_link = [&](const RelativePath& path) { return disk.foreign_link(path); };
        const auto license = disk.listed().find(RelativePath("LICENSE"));
        if (license != disk.listed().end()) generate_rules.current_license = license->second.sha256;
    }

    staged.insert(staged.end(), wanted.kept.begin(), wanted.kept.end());
    auto merged = layout::merge(std::move(staged), merge_rules);
    // What someone else put there first, with the same content, remains theirs.
    auto components = with_foreign(std::move(merged.components), [&](const Entry& entry) {
        return is_taken(entry.path) && entry.path.first() != state_folder &&
               !disk.is_listed_folder(entry.path.str()) && disk.has_content(entry);
    });
    auto generated = layout::generate(wanted.cuda, components, generate_rules);
    return {.receipt = prefix::with_times_of_change({.platform = wanted.platform,
                                                     .cuda = wanted.cuda,
                                                     .components = std::move(components),
                                                     .generated = std::move(generated.entries)},
                                                    disk, wanted.damaged,
                                                    std::chrono::floor<std::chrono::seconds>(now).count()),
            .texts = std::move(generated.texts),
            .damaged = wanted.damaged,
            .now = now,
            .warnings = std::move(merged.warnings)};
}

}  // namespace minictk::ops
