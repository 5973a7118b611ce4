// Gives `new` and `delete` to mimalloc in the static Linux binaries. musl's malloc is slow for small blocks
// and returns memory to the kernel a few pages at a time, which took a quarter of a warm `minictk run`. The C
// libraries keep musl's malloc, so that the decoders' large windows go back to the kernel at once. The
// standard library's array, sized and nothrow forms call these two functions.
#include <mimalloc.h>
#include <sys/resource.h>

#include <cstdlib>
#include <new>

namespace {

bool is_unlimited(int resource) {
    rlimit limit{};
    return ::getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

/// mimalloc maps 32 MiB for each thread, which would use up a limit on the address space.
bool uses_mimalloc() {
    static const bool result = is_unlimited(RLIMIT_AS) && is_unlimited(RLIMIT_DATA);
    return result;
}

}  // namespace

void* operator new(std::size_t size) {
    if (void* block = uses_mimalloc() ? mi_malloc(size) : std::malloc(size)) return block;
    throw std::bad_alloc();
}

void operator delete(void* block) noexcept {
    uses_mimalloc() ? mi_free(block) : std::free(block);
}
