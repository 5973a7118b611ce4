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
        keep,       ///< add, remove and repair: foreign files stay, and a file in the way is an error
        overwrite,  ///< add with --force: foreign files stay, but a file in the way is overwritten
        refuse,     ///< replace: any foreign file is an error, and empty foreign folders are deleted
        remove,     ///< replace with --force: all foreign files are deleted
    };

    Action action = Action::keep;
    /// The result of `prefix::why_protected`. If it is set, the prefix is never emptied, even with --force.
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
    std::map<std::string, Component::Status> statuses;  ///< where each component came from, by label
    /// For the components that have exclude patterns: all the paths that they would have
    /// without the patterns.
    std::vector<RelativePath> unexcluded;
};

/// Unpacks the components that are to be fetched into the stage.
StagedComponents stage_components(Session& session, const Plan& plan, prefix::Stage& stage,
                                  const sys::Path& root);

/// A whole toolkit that is not in its prefix yet. The content of each file is in `texts`, in the stage, or
/// already in the prefix.
struct Assembly {
    Receipt receipt;
    std::map<Digest, std::string> texts;  ///< the content of generated and rewritten files, by hash
    std::set<RelativePath> damaged;       ///< as in `Plan`
    sys::Time now{};                      ///< the time that the receipt gives to changed files
    std::vector<layout::MergeWarning> warnings;
    std::vector<std::string> notes;      ///< on optional components that were left out
    std::vector<RelativePath> excluded;  ///< generated files that the exclude patterns leave out
};

/// Lays out the kept components and the newly staged components as one tree. It reads the prefix and changes
/// nothing. With `from_scratch`, foreign files and links are ignored.
Assembly assemble(const Plan& plan, InstalledComponents staged, prefix::Disk& disk, bool from_scratch,
                  sys::Time now);

/// Throws if the prefix holds files that the policy neither keeps nor deletes.
void refuse_foreign_files(const prefix::Disk& disk, const ForeignPolicy& policy);

/// Returns true if the prefix's whole folder may be swapped for a new folder, losing nothing except what the
/// policy deletes. `keeps_files` says whether any component is kept from the old tree.
bool may_swap(prefix::Disk& disk, const ForeignPolicy& policy, bool keeps_files);

/// Whether the prefix holds a foreign file that the policy deletes.
bool deletes_any(const prefix::Disk& disk, const ForeignPolicy& policy);

/// Whether `commit` would do anything.
bool differs(const Assembly& assembly, prefix::Disk& disk, const ForeignPolicy& policy);

/// Changes the prefix to match the assembly. The new content must already be in the prefix's open stage.
void commit(const Assembly& assembly, prefix::Prefix& prefix, prefix::Disk& disk, const ForeignPolicy& policy,
            const Reporter& reporter);

struct Change {
    bool was_needed = false;
    /// The status of every component that the prefix now has, by label.
    std::map<std::string, Component::Status> statuses;
    std::optional<Receipt> receipt = {};  ///< empty if a dry run would fetch, or the prefix is read-only
};

/// Stages, assembles and commits the plan, unless the prefix already matches it. If `prefix` is null, this is
/// a dry run, which only finds out what would be done.
Change change_prefix(Session& session, const Plan& plan, const ForeignPolicy& policy, prefix::Prefix* prefix,
                     prefix::Disk& disk);

}  // namespace minictk::change
