#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/sys/machine.hpp"

namespace minictk::sys {
namespace {

/// Calls a function in the driver's library. Returns true if the function exists and succeeds.
template <class... Arguments>
bool call_driver(void* library, const char* name, Arguments... arguments) {
    auto* function = reinterpret_cast<int (*)(Arguments...)>(::dlsym(library, name));
    return function != nullptr && function(arguments...) == 0;
}

[[noreturn]] void answer_for_libcuda(const char* path, int pipe) {
    constexpr unsigned seconds = 20;
    ::alarm(seconds);
    const auto send = [&](int number) { return ::write(pipe, &number, sizeof number) > 0; };
    void* library = ::dlopen(path, RTLD_LAZY);
    int version = 0;
    int count = 0;
    if (library != nullptr && call_driver(library, "cuDriverGetVersion", &version) && version > 0 &&
        send(version) && call_driver(library, "cuInit", 0U))
        call_driver(library, "cuDeviceGetCount", &count);
    for (int gpu = 0; gpu < count; ++gpu) {
        enum Attribute : int { capability_major = 75, capability_minor = 76 };
        int major_number = 0;
        int minor_number = 0;
        if (call_driver(library, "cuDeviceGetAttribute", &major_number, capability_major, gpu) &&
            call_driver(library, "cuDeviceGetAttribute", &minor_number, capability_minor, gpu))
            send(major_number * 10 + minor_number);
    }
    ::_exit(0);
}

}  // namespace

std::vector<std::uint64_t> ask_libcuda(const Path& library) {
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) return {};
    const auto child = ::fork();
    if (child == 0) answer_for_libcuda(library.c_str(), ends[1]);
    ::close(ends[1]);
    std::vector<std::uint64_t> answer;
    for (int number = 0; ::read(ends[0], &number, sizeof number) == sizeof number;)
        answer.push_back(static_cast<std::uint64_t>(number));
    ::close(ends[0]);
    while (child > 0 && ::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    return answer;
}

}  // namespace minictk::sys
