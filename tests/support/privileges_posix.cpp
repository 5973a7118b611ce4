#include "support/privileges_posix.hpp"

#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

namespace minictk::test {

bool enter_private_mounts() {
    static const bool has_entered =
        ::unshare(CLONE_NEWNS) == 0 && ::mount("none", "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
    return has_entered;
}

Mount::Mount(Path folder, const std::string& type, const std::string& options) : folder_(std::move(folder)) {
    std::filesystem::create_directories(folder_);
    is_mounted_ = enter_private_mounts() &&
                  ::mount(type.c_str(), folder_.c_str(), type.c_str(), 0, options.c_str()) == 0;
}

Mount::Mount(Path place, const Path& source) : folder_(std::move(place)) {
    is_mounted_ =
        enter_private_mounts() && ::mount(source.c_str(), folder_.c_str(), nullptr, MS_BIND, nullptr) == 0;
}

Mount::~Mount() {
    if (is_mounted_) ::umount2(folder_.c_str(), MNT_DETACH);
}

void Mount::make_read_only() const {
    if (::mount("none", folder_.c_str(), nullptr, MS_REMOUNT | MS_BIND | MS_RDONLY, nullptr) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot remount " + text(folder_));
}

Launch ordinary_user(const Sandbox& box) {
    if (::geteuid() != 0) return {};
    const auto give = [](const Path& path) {
        if (::lchown(path.c_str(), nobody, nobody) != 0)
            throw std::system_error(errno, std::generic_category(), "cannot give away " + text(path));
    };
    give(box.root());
    for (const auto& entry : std::filesystem::recursive_directory_iterator(box.root())) give(entry.path());
    return {.uid = nobody};
}

}  // namespace minictk::test
