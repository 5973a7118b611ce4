#pragma once

#include "support/sandbox.hpp"

namespace minictk::test {

/// Moves this thread, and what it starts from now on, into a mount namespace of its own, so that no mount
/// outlives the test. False where that is not allowed.
bool enter_private_mounts();

/// A mounted file system. Declare it after the folder that holds it, so that it goes first.
class Mount {
public:
    /// Makes the folder. `type` and `options` are those of mount(8).
    Mount(Path folder, const std::string& type, const std::string& options);
    /// Shows the file or folder `source` at `place` too, which must exist.
    Mount(Path place, const Path& source);
    Mount(const Mount&) = delete;
    Mount& operator=(const Mount&) = delete;
    ~Mount();

    [[nodiscard]] bool is_mounted() const { return is_mounted_; }
    void make_read_only() const;

private:
    Path folder_;
    bool is_mounted_ = false;
};

/// Runs the program as a user whom permissions bind. If the test is root, that user is given the sandbox.
Launch ordinary_user(const Sandbox& box);

/// The user and group that `ordinary_user` picks when the test is root.
inline constexpr unsigned nobody = 65534;

}  // namespace minictk::test

/// Declares the `Mount` `name`, or skips the case.
#define MOUNT_OR_SKIP(name, folder, type, options)                                              \
    if (!::minictk::test::enter_private_mounts()) SKIP_TEST("this user cannot mount anything"); \
    const ::minictk::test::Mount name(folder, type, options);                                   \
    if (!(name).is_mounted()) SKIP_TEST("cannot mount " type " here")
