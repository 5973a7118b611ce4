#pragma once

#include <new>
#include <system_error>

#include "acquire/session.hpp"
#include "catalog/catalog.hpp"
#include "minictk/minictk.hpp"
#include "model/errors.hpp"
#include "model/receipt.hpp"

// What the functions of include/minictk share.
namespace minictk::ops {

/// Calls `operation` with a new session, and lets no exception but `Error` out of the standard library.
template <class Operation>
auto in_session(const Settings& settings, const Observer& observer, Operation operation) {
    try {
        Session session(settings, observer);
        return operation(session);
    } catch (const std::system_error& error) {
        throw Error(ErrorKind::failure, error.what());
    } catch (const std::bad_alloc&) {
        throw out_of_memory();
    }
}

/// The public view of an artifact.
Component describe(const Artifact& artifact);
Listing describe(const Selection& selection);

/// Each archive once, largest first. It is optional only if every selection can do without it.
std::vector<Artifact> distinct_archives(const Selections& selections);

/// The prefix's receipt; having none is an error.
Receipt require_receipt(const sys::Path& root);
/// As `require_receipt`, for those who do not lock the prefix: warns if it is in the middle of a change.
Receipt peek_receipt(const sys::Path& root, const Reporter& reporter);
/// Returns `root` if minictk has been at work there. A killed first install may have left no receipt yet.
const sys::Path& require_state_folder(const sys::Path& root);
/// The labels of those components that need the one with this id.
std::vector<std::string> dependents(const InstalledComponents& components, const ComponentId& id);

}  // namespace minictk::ops
