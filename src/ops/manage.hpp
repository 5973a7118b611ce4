#pragma once

#include <string>
#include <vector>

#include "model/receipt.hpp"
#include "ops/session.hpp"

// Operations on a toolkit that is already installed. Each takes a resolved prefix.
namespace minictk::ops {

/// The prefix's receipt; having none is an error.
Receipt require_receipt(const sys::Path& root);

/// As `require_receipt`, for those who do not lock the prefix: warns if it is in the middle of a change.
Receipt peek_receipt(const sys::Path& root, const Observer& observer);

struct Problem {
    RelativePath path;
    bool is_missing = false;  ///< or else changed
    bool is_foreign = false;  ///< someone else's file, which a repair does not overwrite
};

struct Verification {
    std::size_t checked = 0;
    std::vector<Problem> problems;
    std::vector<std::string> fetched;  ///< the components that a repair needed
};

/// Hashes every file. With `repair`, then mends what is wrong, by the receipt's paths and hashes.
Verification verify(Session& session, const sys::Path& root, const sys::Path& home, bool repair);

/// Returns the names of the components that went.
std::vector<std::string> remove(Session& session, const sys::Path& root, const sys::Path& home,
                                const std::vector<std::string>& names, bool force);

/// The installed components that need the one with this identity.
std::vector<std::string> dependents(const InstalledComponents& components, const std::string& identity);

}  // namespace minictk::ops
