#include <fcntl.h>
#include <pwd.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cstdlib>
#include <thread>

#include "base/limits.hpp"
#include "base/sys/errno_posix.hpp"
#include "base/sys/file.hpp"
#include "base/sys/folder.hpp"
#include "base/sys/machine.hpp"
#include "base/text/text.hpp"

namespace minictk::sys {
namespace {

bool is_readable(const char* path) {
    return ::access(path, R_OK) == 0;
}

Path account_home() {
    passwd account{};
    passwd* found = nullptr;
    std::string buffer(16 << 10, '\0');
    ::getpwuid_r(::geteuid(), &account, buffer.data(), buffer.size(), &found);
    return found != nullptr ? found->pw_dir : "/";
}

}  // namespace

std::string host_platform() {
    utsname system{};
    ::uname(&system);
    const std::string processor = system.machine;
    if (processor == "x86_64") return "linux-64";
    // From JetPack 7 (release 38) a Jetson uses the Arm server toolkit.
    if (processor == "aarch64" && is_readable("/etc/nv_tegra_release")) {
        const auto words = split(read_file("/etc/nv_tegra_release", limits::mib), "#R ");
        if (!words.empty() && parse_number(words[0]).value_or(0) < 38) return "linux-tegra";
    }
    return "linux-" + processor;
}

Resources resources() {
    Resources machine{.cores = std::max(1U, std::thread::hardware_concurrency()),
                      .memory = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) *
                                static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE))};
    cpu_set_t allowed{};
    if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        machine.cores = static_cast<unsigned>(CPU_COUNT(&allowed));
    rlimit limit{};
    if (::getrlimit(RLIMIT_NOFILE, &limit) == 0)
        machine.descriptors = std::min<std::uint64_t>(machine.descriptors, limit.rlim_cur);
    // These two limits count mapped memory, whether it is used or not. Libraries, thread stacks and unused
    // heap take up to half of that, so only half counts as available.
    for (const auto which : {RLIMIT_AS, RLIMIT_DATA}) {
        if (::getrlimit(which, &limit) == 0)
            machine.memory = std::min<std::uint64_t>(machine.memory, limit.rlim_cur / 2);
    }
    if (!is_readable("/proc/self/cgroup")) return machine;
    return within_cgroups(machine, read_file("/proc/self/cgroup", limits::mib), "/sys/fs/cgroup");
}

void require_descriptors() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw failure("open", "a connection", last_error());
    for (const int end : ends) ::close(end);
}

void* allocate_window(std::size_t size) {
    constexpr std::size_t huge_page = 2 * limits::mib;
    void* block = nullptr;
    if (size < 2 * huge_page) return std::malloc(size);
    if (::posix_memalign(&block, huge_page, size) != 0) return nullptr;
    ::madvise(block, size, MADV_HUGEPAGE);
    return block;
}

std::uint64_t random_bits() {
    std::uint64_t bits = 0;
    if (::getentropy(&bits, sizeof bits) != 0) throw failed("cannot get random numbers from the system");
    return bits;
}

Certificates system_certificates() {
    for (const char* bundle : {
             "/etc/ssl/certs/ca-certificates.crt",                 // Debian, Ubuntu, Arch
             "/etc/pki/tls/certs/ca-bundle.crt",                   // Red Hat
             "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora
             "/etc/ssl/ca-bundle.pem",                             // SUSE
             "/etc/ssl/cert.pem",                                  // Alpine
         }) {
        if (is_readable(bundle)) return {.bundle = bundle};
    }
    return {.folder = "/etc/ssl/certs"};
}

bool is_system_folder(const Path& folder) {
    std::string names =
        "/ /bin /boot /dev /etc /home /lib /lib32 /lib64 /media /mnt /nix /opt /proc /root /run /sbin "
        "/snap /srv /sys /tmp /usr /usr/local /var /var/cache /var/lib /var/local /var/log /var/opt /var/tmp";
    for (const auto& name : split("bin etc include lib lib32 lib64 libexec sbin share src", " ")) {
        names.append(" /usr/").append(name).append(" /usr/local/").append(name);
    }
    auto folders = split(names, " ");
    folders.push_back(account_home());
    return folder.parent_path() == "/home" || std::ranges::any_of(folders, [&](const auto& name) {
               return name == folder || is_same(name, folder);
           });
}

Utf8Locale::Utf8Locale() {
    static auto* const utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = ::uselocale(utf8);
}

Utf8Locale::~Utf8Locale() {
    ::uselocale(static_cast<locale_t>(previous_));
}

}  // namespace minictk::sys
