#pragma once

#include "change/assemble.hpp"
#include "change/foreign_policy.hpp"
#include "prefix/prefix.hpp"

namespace minictk::change {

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

}  // namespace minictk::change
