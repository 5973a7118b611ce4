#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/sys/path.hpp"

namespace minictk::sys {

/// Returns this machine's platform, as `--host-platform` names it. On Windows this is the native platform,
/// even if the process runs under emulation.
std::string host_platform();

/// What this process may use, within the limits of its container and of `ulimit`.
struct Resources {
    unsigned cores = 1;
    std::uint64_t memory = 0;
    std::uint64_t descriptors = 1 << 20;
};
Resources resources();
/// Throws if the process cannot open two more descriptors.
void require_descriptors();

/// As `malloc`, for a block that may be a codec's window. A large block gets huge pages where the system
/// offers them, which avoids tens of thousands of page faults.
void* allocate_window(std::size_t size);

/// Returns bits from the system's random generator. It works even without a `/dev`.
std::uint64_t random_bits();

/// Loads NVIDIA's driver library in a child process. Returns the result of `cuDriverGetVersion`, followed by
/// each GPU's compute capability, as 70 for 7.0. Returns an empty list for a stub library, on Windows, and if
/// the library cannot be loaded, as in a static build of minictk.
std::vector<std::uint64_t> ask_libcuda(const Path& library);

/// The system's CA certificates. Every member is empty where the TLS library finds them itself.
struct Certificates {
    Path bundle;
    Path folder;
    std::string pem;
};
Certificates system_certificates();

/// Returns true if `folder`, a resolved path, is a system folder or a user's home folder.
bool is_system_folder(const Path& folder);

/// While this object exists, the C library treats this thread's multibyte text as UTF-8, whatever the locale.
class Utf8Locale {
public:
    Utf8Locale();
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale();  // NOLINT(performance-trivially-destructible): it is trivial only on Windows

private:
    [[maybe_unused]] void* previous_ = nullptr;
};

/// Returns `machine`, lowered to the limits of the process's control groups (version 1 or 2) and of their
/// parents. `membership` is the text of /proc/self/cgroup, and `mount` is where the groups are mounted.
Resources within_cgroups(Resources machine, std::string_view membership, const Path& mount);

}  // namespace minictk::sys
