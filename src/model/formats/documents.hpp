#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/relative_path.hpp"
#include "minictk/hint.hpp"
#include "model/lock_file.hpp"
#include "model/receipt.hpp"

// The JSON documents that minictk writes. docs/reference/formats.md has their keys.
namespace minictk::formats {

/// A receipt holds no host or absolute path, so that a fresh install always gives the same bytes.
std::string write_receipt(const Receipt& receipt);
Receipt read_receipt(std::string_view bytes, const std::string& origin);

/// Returns a `version.json` in the format that NVIDIA's installer writes.
std::string write_version_json(const Version& cuda, const InstalledComponents& components);

std::string write_lock_file(const LockEntries& entries);
/// Accepts keys and lists in any order, and returns them sorted. `rewrite` is the hint that tells the user
/// how to replace a damaged file.
LockEntries read_lock_file(std::string_view bytes, const std::string& origin, const Hint& rewrite = {});

/// Returns a CycloneDX 1.6 document. It has no time stamp, and its serial number is derived from its content,
/// so the same toolkit always gives the same bytes.
std::string write_sbom(const Receipt& receipt);

/// The steps of a change to a prefix, in order, written down before the change starts. A journal is never
/// updated: a later run works out how far the change got from where each file is now.
struct Journal {
    struct Move {
        RelativePath from;  ///< in the stage
        RelativePath to;
    };

    /// Files to move into the stage, from which a rollback can restore them.
    std::vector<RelativePath> park;
    std::vector<RelativePath> prune;    ///< folders to remove if they are then empty, innermost first
    std::vector<RelativePath> folders;  ///< folders to make, outermost first
    std::vector<Move> place;            ///< the last move is the receipt's
    /// A fingerprint of each file in `park`, so that a file which appears at the same path later is not
    /// mistaken for it. Empty in journals from minictk's first release.
    std::vector<std::string> park_states;
};

std::string write_journal(const Journal& journal);
Journal read_journal(std::string_view bytes, const std::string& origin);

}  // namespace minictk::formats
