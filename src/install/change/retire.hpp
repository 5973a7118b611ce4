#pragma once

#include "base/reporter.hpp"
#include "base/sys/path.hpp"
#include "base/version.hpp"

// A build remembers the paths of the headers, libraries and compiler that it used. After a change of release,
// each of those paths must be newer than the build, and must give either the new release or an error. A
// project's own toolkit gets the new release's files at the same paths. A shared project has a folder for
// each release, so the old folder is retired: it is moved aside, and its files are replaced by markers that
// stop a build.
namespace minictk::change {

/// Returns the note that tells the user about a change of release, and what to do with existing builds.
std::string moved_note(const Version& from, const Version& to);

/// Returns the folder that holds the prefix's real files while it is retired.
sys::Path retired_folder(const sys::Path& prefix);

/// Retires the prefix in favour of the release `successor`. Programs that were built with it still find its
/// shared libraries. The caller must keep other runs from retiring or reviving it at the same time.
void retire(const sys::Path& prefix, const Version& successor, const Reporter& reporter);
/// Undoes `retire`. Does nothing if the prefix is not retired.
void revive(const sys::Path& prefix);

/// Gives the toolkit's main headers the current time, for builds that reach them through a link which has
/// just been pointed at this toolkit.
void renew_main_headers(const sys::Path& prefix);

}  // namespace minictk::change
