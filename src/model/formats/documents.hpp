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

/// The `version.json` of NVIDIA's installer.
std::string write_version_json(const Version& cuda, const InstalledComponents& components);

std::string write_lock_file(const LockEntries& entries);
/// Takes keys and lists in any order, and returns them sorted. `rewrite` says how to replace a damaged file.
LockEntries read_lock_file(std::string_view bytes, const std::string& origin, const Hint& rewrite = {});

/// CycloneDX 1.6. It has no time, and its serial number follows from its content, so that one toolkit always
/// gives the same bytes.
std::string write_sbom(const Receipt& receipt);

/// A change to a prefix, written down before it starts, in the order of its steps. It is never updated:
/// a later run sees how far the change has come from where each file now lies.
struct Journal {
    struct Move {
        RelativePath from;  ///< in the stage
        RelativePath to;
    };

    std::vector<RelativePath> park;     ///< to move into the stage, from where a rollback can fetch them
    std::vector<RelativePath> prune;    ///< folders to remove if that empties them, innermost first
    std::vector<RelativePath> folders;  ///< folders to make, outermost first
    std::vector<Move> place;            ///< the last is the receipt
    /// For each of `park`, a fingerprint of what was there, so that a later arrival is not taken for it.
    /// Journals of the first release have none.
    std::vector<std::string> park_states;
};

std::string write_journal(const Journal& journal);
Journal read_journal(std::string_view bytes, const std::string& origin);

}  // namespace minictk::formats
