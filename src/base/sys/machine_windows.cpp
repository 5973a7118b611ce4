#include "base/sys/api_windows.hpp"
// These need windows.h first.
#include <shlobj.h>
#include <wincrypt.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>
#include <thread>

#include "base/sys/folder.hpp"
#include "base/sys/machine.hpp"

namespace minictk::sys {

std::string host_platform() {
    USHORT process = 0;
    USHORT machine = 0;
    IsWow64Process2(GetCurrentProcess(), &process, &machine);
    return machine == IMAGE_FILE_MACHINE_ARM64 ? "win-arm64" : "win-64";
}

Resources resources() {
    MEMORYSTATUSEX memory{sizeof memory};
    GlobalMemoryStatusEx(&memory);
    return {.cores = std::max(1U, std::thread::hardware_concurrency()), .memory = memory.ullTotalPhys};
}

void require_descriptors() {}

void* allocate_window(std::size_t size) {
    return std::malloc(size);
}

std::uint64_t random_bits() {
    std::random_device random;
    return (std::uint64_t{random()} << 32U) | random();
}

Certificates system_certificates() {
    // Windows checks a server's certificate against its store by itself, and fetches any missing root.
    // Wine checks nothing, so under Wine the store's certificates are passed to libcurl, which then
    // does the checking.
    if (GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version") == nullptr) return {};
    std::string pem = "\n";  // never empty, since libcurl would treat that as having been given no list
    HCERTSTORE store = CertOpenSystemStoreW(0, L"ROOT");
    for (PCCERT_CONTEXT root = nullptr;
         store != nullptr && (root = CertEnumCertificatesInStore(store, root)) != nullptr;) {
        auto size = 2 * root->cbCertEncoded + 100;
        std::string text(size, '\0');
        const DWORD form = CRYPT_STRING_BASE64HEADER | CRYPT_STRING_NOCR;
        if (CryptBinaryToStringA(root->pbCertEncoded, root->cbCertEncoded, form, text.data(), &size) != FALSE)
            pem.append(text, 0, size);
    }
    if (store != nullptr) CertCloseStore(store, 0);
    return {.pem = pem};
}

bool is_system_folder(const Path& folder) {
    if (!folder.has_relative_path()) return true;
    for (const int which :
         {CSIDL_WINDOWS, CSIDL_SYSTEM, CSIDL_PROGRAM_FILES, CSIDL_PROGRAM_FILESX86, CSIDL_COMMON_APPDATA,
          CSIDL_PROFILE, CSIDL_APPDATA, CSIDL_LOCAL_APPDATA, CSIDL_PERSONAL, CSIDL_DESKTOPDIRECTORY}) {
        std::array<wchar_t, MAX_PATH> name{};
        if (SHGetFolderPathW(nullptr, which, nullptr, SHGFP_TYPE_CURRENT, name.data()) != S_OK) continue;
        for (Path known = name.data(); known.has_relative_path(); known = known.parent_path()) {
            if (is_same(known, folder)) return true;
        }
    }
    return false;
}

// libarchive converts names with Windows' own functions, which no locale affects.
Utf8Locale::Utf8Locale() = default;
Utf8Locale::~Utf8Locale() = default;

std::vector<std::uint64_t> ask_libcuda(const Path& /*library*/) {
    return {};  // every driver for Windows has nvidia-smi
}

}  // namespace minictk::sys
