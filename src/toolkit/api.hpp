#pragma once

#include "fetch/acquire/session.hpp"
#include "install/change/plan.hpp"
#include "minictk/minictk.hpp"
#include "model/lock_file.hpp"

// What the functions of include/minictk share.
namespace minictk::api {

/// The public `Target`. Within the library, a target is a platform to cross-compile for.
using Destination = Target;

/// Replaces "auto" and `for_path` by the version, components and products that they mean. A toolkit that
/// `borrows` goes without what a Python environment has, and for a program has only the files for running.
void fit_request(Session& session, Request& request, bool borrows = false);
/// Warns of each release that does not fit the machine that the settings describe, if they describe one.
void warn_of_misfits(Session& session, const LockFile& lock_file);

/// Calls `operation` with a session and the intent that a library call's arguments come to, by the rules of
/// the commands.
template <class Operation>
auto with_intent(Given given, const Observer& observer, Operation operation, bool borrows = false) {
    auto& prefix = given.target.prefix;
    if (prefix.empty() && given.purpose == Given::Purpose::install)
        throw bad_usage("the prefix is empty", hint::set("name a folder with {}", "--prefix"));
    if (!given.request.project.empty() && prefix == Destination().prefix) prefix.clear();
    auto intent = intent_of(given, observer);
    return in_session(intent.settings, observer, [&](Session& session) {
        fit_request(session, intent.request, borrows);
        return operation(session, intent);
    });
}

/// The public view of an artifact.
Component describe(const Artifact& artifact);
Listing describe(const Selection& selection);

/// What the request comes to for its one platform. `onto` is the receipt of the prefix that is being added
/// to.
LockFile lock_file_for(Session& session, const Intent& intent, const Receipt* onto = nullptr);
/// What the intent's prefix is to hold.
change::Goal goal_of(const Intent& intent, const LockFile& lock_file, const Receipt* onto = nullptr);

/// If the intent's prefix is its shared project's, makes it the one for the lock file's release.
void follow_release(Intent& intent, const LockFile& lock_file);

/// What an install does if it must change the components of a toolkit that a command is running with.
enum class IfInUse { change, refuse };
/// What `minictk::install` does. `resolved` is what the request comes to, if the caller already has that.
Outcome install_in(Session& session, const Intent& intent, const LockFile* resolved = nullptr,
                   IfInUse if_in_use = IfInUse::change);

}  // namespace minictk::api
