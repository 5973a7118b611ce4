#pragma once

#include "acquire/session.hpp"
#include "minictk/project.hpp"
#include "prefix/output_file.hpp"

// Keeping lock files.
namespace minictk::ops {

/// Gives each archive that lacks one its content hash, from the verified archive and never from a pack.
void add_contents(Session& session, Selections& lock, const prefix::OutputFile* file);

/// Gives the archives their packs, by the archive's hash, and returns whether that changed any.
bool set_packs(Selections& lock, const std::map<Digest, Checksum>& packs);
/// Archives that were in `old` too keep their packs.
void keep_packs(Selections& lock, const Selections& old);

/// Writes the lock file, with the packs of the one that was there, and says how the two differ.
void write_lock_file(const prefix::OutputFile& file, Selections& lock, const Reporter& reporter);

struct ProjectLockOptions {
    std::vector<std::string>
        platforms;  ///< that it must have; none means this machine's, unless the file names some
    bool may_write = true;
    bool contents = false;
    bool replaces_unreadable = false;
};

/// The lock file of `request.project`, brought up to date as `request.relock` says. If it is up to date, no
/// source is asked and nothing is locked.
Selections project_lock(Session& session, const Request& request, const ProjectLockOptions& options);

/// Reads a `minictk.toml`.
Project load_project(const sys::Path& file);

}  // namespace minictk::ops
