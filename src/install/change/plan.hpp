#pragma once

#include <set>

#include "fetch/acquire/session.hpp"
#include "install/prefix/disk.hpp"
#include "minictk/toolkit.hpp"
#include "model/receipt.hpp"

namespace minictk::change {

/// A component whose files are not known yet.
struct PlannedComponent {
    Artifact artifact;
    std::vector<std::string> exclude;
};

/// What a prefix is to hold.
struct Goal {
    enum class Scope {
        replace,  ///< exactly these components, each with files of its own
        amend,    ///< exactly these, and they may go on relying on other people's files: remove and repair
        add,      ///< as `amend`, and the components that are there stay
    };

    Scope scope = Scope::replace;
    Platform platform;
    Version cuda;  ///< the toolkit's version if it has neither nvcc nor cudart
    std::vector<Platform> targets;
    std::vector<PlannedComponent> components;
    bool hides_from_git = false;      ///< a prefix that has a `.gitignore` of minictk's keeps it either way
    bool has_release_header = false;  ///< likewise
    /// New files get the time of the change, not their archive's, so that they are newer than any earlier
    /// build.
    bool dates_new_files = false;
    sys::Path store = {};  ///< the cache whose store the files are shared with; empty for none
};

/// The goal of staying as the receipt says.
Goal goal_of(const Receipt& receipt);

/// The components to keep, to fetch and to remove.
struct Plan {
    Goal goal;
    InstalledComponents kept;
    std::vector<PlannedComponent> to_fetch;
    std::vector<std::string> removed;  ///< labels
    std::set<RelativePath> damaged;    ///< to be written again, even if the receipt does not change
};

/// The one planner. Install, repair and `run` differ only in how hard they have looked for what is `damaged`.
Plan make_plan(const Goal& goal, const std::optional<Receipt>& receipt, std::set<RelativePath> damaged = {});

/// How far a prefix is from a plan's goal. This is the one test for "up to date".
enum class Standing {
    current,
    lacks_extras,  ///< it works, but lacks optional components, or files that an earlier layout did not have
    differs,
};
Standing standing(const Plan& plan, prefix::Disk& disk);

/// Whether the plan removes or replaces any installed component, rather than only adding and repairing.
bool takes_away(const Plan& plan, const Receipt& receipt);

// Two ways to find the files that are not as the receipt says.

/// Compares the size and time of the files of the goal's components. A component that an earlier layout
/// placed differently counts as damaged too.
std::set<RelativePath> look_for_damage(const Goal& goal, prefix::Disk& disk);

/// Compares the hash of every file.
Verification hash_all(Session& session, prefix::Disk& disk);

}  // namespace minictk::change
