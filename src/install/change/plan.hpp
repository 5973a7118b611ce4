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
        replace,  ///< exactly these components, with no foreign file used in place of a component's
        amend,    ///< remove and repair: exactly these components, which may keep using foreign files
        add,      ///< as `amend`, but the other installed components stay too
    };

    Scope scope = Scope::replace;
    Platform platform;
    Version cuda;  ///< the toolkit's version if it has neither nvcc nor cudart
    std::vector<Platform> targets;
    std::vector<PlannedComponent> components;
    bool hides_from_git = false;      ///< add a `.gitignore`; if minictk added it before, it stays anyway
    bool has_release_header = false;  ///< add the release header; it too stays once added
    /// New files get the time of the change, not their archive's, so that they are newer than any earlier
    /// build.
    bool dates_new_files = false;
    sys::Path store = {};  ///< the cache whose store the files are shared with; empty to use no store
};

/// Returns the goal of keeping exactly what the receipt lists.
Goal goal_of(const Receipt& receipt);

/// The components to keep, to fetch and to remove.
struct Plan {
    Goal goal;
    InstalledComponents kept;
    std::vector<PlannedComponent> to_fetch;
    std::vector<std::string> removed;  ///< labels
    std::set<RelativePath> damaged;    ///< to be written again, even if the receipt does not change
};

/// Makes the plan for every kind of change. Install, repair and `run` differ only in how thoroughly they have
/// searched for the `damaged` files.
Plan make_plan(const Goal& goal, const std::optional<Receipt>& receipt, std::set<RelativePath> damaged = {});

/// How far a prefix is from a plan's goal. This is the one test for "up to date".
enum class Standing {
    current,
    lacks_extras,  ///< usable, but lacks optional components or files that the current layout adds
    differs,
};
Standing standing(const Plan& plan, prefix::Disk& disk);

/// Whether the plan removes or replaces any installed component, rather than only adding and repairing.
bool takes_away(const Plan& plan, const Receipt& receipt);

// Two ways to find the files that do not match the receipt.

/// Returns the damaged paths in the goal's components, found by comparing sizes and times. If an earlier
/// layout placed a component differently, all its files count as damaged.
std::set<RelativePath> look_for_damage(const Goal& goal, prefix::Disk& disk);

/// Compares the hash of every file.
Verification hash_all(Session& session, prefix::Disk& disk);

}  // namespace minictk::change
