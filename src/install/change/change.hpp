#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fetch/acquire/session.hpp"
#include "install/change/plan.hpp"
#include "install/layout/merge.hpp"
#include "install/prefix/disk.hpp"
#include "install/prefix/prefix.hpp"
#include "install/prefix/stage.hpp"
#include "minictk/component.hpp"

// From a plan to a changed prefix, step by step: stage, assemble, commit.
namespace minictk::change {

/// What a change does about files in the prefix that minictk did not install.
struct ForeignPolicy {
    enum class Action {
        keep,       ///< they stay, and one that is in the way is an error: add, remove and repair
        overwrite,  ///< they stay unless they are in the way: add with --force
        refuse,     ///< any is an error, and empty folders go: replace
        remove,     ///< they all go: replace with --force
    };

    Action action = Action::keep;
    /// From `prefix::why_protected`. Nothing is ever deleted from such a prefix to make room.
    std::optional<std::string> protection;

    /// Whether the new tree is laid out as if the prefix were empty.
    [[nodiscard]] bool replaces() const { return action == Action::refuse || action == Action::remove; }
    [[nodiscard]] bool may_overwrite() const {
        return action == Action::overwrite || action == Action::remove;
    }
    [[nodiscard]] bool deletes(const prefix::ForeignFile& file) const {
        return replaces() && !protection && file.name != "lost+found" &&
               (may_overwrite() || !file.holds_files);
    }
};

struct StagedComponents {
    InstalledComponents components;                     ///< each file at its layout path
    std::map<std::string, Component::Status> statuses;  ///< where each came from, by label
    /// The paths that the components with exclusions would have if nothing were excluded.
    std::vector<RelativePath> unexcluded;
};

/// Unpacks the components that are to be fetched into the stage.
StagedComponents stage_components(Session& session, const Plan& plan, prefix::Stage& stage,
                                  const sys::Path& root);

/// A whole toolkit that is not in its prefix yet. The content of each file is in `texts`, in the stage, or
/// already in the prefix.
struct Assembly {
    Receipt receipt;
    std::map<Digest, std::string> texts;  ///< of the files that minictk writes itself
    std::set<RelativePath> damaged;       ///< as in `Plan`
    sys::Time now{};                      ///< the time that the receipt gives to changed files
    std::vector<layout::MergeWarning> warnings;
    std::vector<std::string> notes;      ///< on optional components that were left out
    std::vector<RelativePath> excluded;  ///< minictk's own files that the patterns leave out
};

/// Lays the kept and the newly staged components out as one tree. It reads the prefix and changes nothing.
/// With `from_scratch`, other people's files and links there play no part.
Assembly assemble(const Plan& plan, InstalledComponents staged, prefix::Disk& disk, bool from_scratch,
                  sys::Time now);

/// Throws if the prefix holds files that the policy neither keeps nor deletes.
void refuse_foreign_files(const prefix::Disk& disk, const ForeignPolicy& policy);

/// Whether the prefix's folder may be replaced as a whole, with nothing lost but what the policy deletes.
/// `keeps_files` says whether any component is to be taken over from the old tree.
bool may_swap(prefix::Disk& disk, const ForeignPolicy& policy, bool keeps_files);

/// Whether the prefix holds a foreign file that the policy deletes.
bool deletes_any(const prefix::Disk& disk, const ForeignPolicy& policy);

/// Whether `commit` would do anything.
bool differs(const Assembly& assembly, prefix::Disk& disk, const ForeignPolicy& policy);

/// Makes the prefix hold the assembly, whose new content is in the prefix's open stage.
void commit(const Assembly& assembly, prefix::Prefix& prefix, prefix::Disk& disk, const ForeignPolicy& policy,
            const Reporter& reporter);

struct Change {
    bool was_needed = false;
    /// The status of every component that the prefix now has, by label.
    std::map<std::string, Component::Status> statuses;
    std::optional<Receipt> receipt = {};  ///< nothing if the prefix had to be left as it was
};

/// Stages, assembles and commits the plan, unless the prefix already holds it. With no `prefix`, only
/// finds out what would be done.
Change change_prefix(Session& session, const Plan& plan, const ForeignPolicy& policy, prefix::Prefix* prefix,
                     prefix::Disk& disk);

}  // namespace minictk::change
