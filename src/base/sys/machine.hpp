#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/sys/path.hpp"

namespace minictk::sys {

/// This machine as `--host-platform` names it, even under emulation on Windows.
std::string host_platform();

/// What this process may use, within the limits of its container and of `ulimit`.
struct Resources {
    unsigned cores = 1;
    std::uint64_t memory = 0;
    std::uint64_t descriptors = 1 << 20;
};
Resources resources();
/// Throws if the process cannot open another socket or two.
void require_descriptors();

/// As `malloc`, for what may be a codec's window. Where the system offers them, a large block gets huge
/// pages, which spares tens of thousands of page faults.
void* allocate_window(std::size_t size);

/// From the system's generator, with no need of a `/dev`.
std::uint64_t random_bits();

/// Loads NVIDIA's driver in a child process, and returns what `cuDriverGetVersion` gives and then each GPU's
/// compute capability, as 70 for 7.0. Empty for a stub, on Windows, and where the library cannot be loaded,
/// as in a static program.
std::vector<std::uint64_t> ask_libcuda(const Path& library);

/// The system's CA certificates. Every member is empty where the TLS library finds them itself.
struct Certificates {
    Path bundle;
    Path folder;
    std::string pem;
};
Certificates system_certificates();

/// Whether `folder`, a resolved path, belongs to the system, or is the home of this account.
bool is_system_folder(const Path& folder);

/// While it lives, the C library takes this thread's multibyte text for UTF-8, whatever the locale.
class Utf8Locale {
public:
    Utf8Locale();
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale();  // NOLINT(performance-trivially-destructible): it is trivial only on Windows

private:
    [[maybe_unused]] void* previous_ = nullptr;
};

/// Lowers `machine` to the limits of the control groups, version 1 or 2, that `membership` (the text of
/// /proc/self/cgroup) names below `mount`, and to those of their parents.
Resources within_cgroups(Resources machine, std::string_view membership, const Path& mount);

}  // namespace minictk::sys
