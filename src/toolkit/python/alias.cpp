#include "base/sys/machine.hpp"
#include "toolkit/python/attach.hpp"

// Some builds of JAX and other packages ask the loader for `libcudnn.so`, with no version number. A library
// that was loaded by its path is known to the loader only by its own name, `libcudnn.so.9`, so those packages
// would get the machine's cuDNN instead. An alias is a library with no code that has the short name and
// depends on the real library, whose functions are then found through the alias.
namespace minictk::toolkit {
namespace {

/// Returns the values as little-endian fields of `size` bytes each.
std::string fields(std::size_t size, std::initializer_list<std::uint64_t> values) {
    std::string bytes;
    for (const auto value : values) {
        for (std::size_t i = 0; i < size; ++i) bytes += static_cast<char>(value >> (8 * i));
    }
    return bytes;
}

}  // namespace

// The layout is that of the System V ABI for ELF64: the header, three segments, and what those point to.
std::string alias_library(const std::string& name, const sys::Path& library) {
    enum Tag : std::uint64_t {
        needed = 1,
        hash = 4,
        strings = 5,
        symbols = 6,
        strings_size = 10,
        symbol_size = 11,
        soname = 14,
        rpath = 15
    };
    enum Segment : std::uint64_t { load = 1, dynamic = 2, stack = 0x6474e551, readable_and_writable = 6 };
    constexpr std::uint64_t dynamic_at = 64 + 3 * 56;
    constexpr std::uint64_t dynamic_size = std::uint64_t{9} * 16;
    constexpr std::uint64_t hash_at = dynamic_at + dynamic_size;
    constexpr std::uint64_t symbols_at = hash_at + 16;
    constexpr std::uint64_t strings_at = symbols_at + 24;

    const auto file = sys::text(library.filename());
    const auto names = '\0' + file + '\0' + name + '\0' + sys::text(library.parent_path()) + '\0';
    const auto size = strings_at + names.size();
    const auto host = sys::host_platform();
    const std::uint64_t processor = host == "linux-64" ? 62 : host == "linux-ppc64le" ? 21 : 183;
    const auto segment = [](std::uint64_t type, std::uint64_t at, std::uint64_t length,
                            std::uint64_t alignment) {
        return fields(4, {type, readable_and_writable}) + fields(8, {at, at, at, length, length, alignment});
    };
    return "\177ELF\2\1\1" + std::string(9, '\0') + fields(2, {3, processor}) + fields(4, {1}) +
           fields(8, {0, 64, 0}) + fields(4, {0}) + fields(2, {64, 56, 3, 64, 0, 0}) +
           segment(load, 0, size, 1 << 16) + segment(dynamic, dynamic_at, dynamic_size, 8) +
           segment(stack, 0, 0, 16) +
           fields(8, {needed, 1, soname, file.size() + 2, rpath, file.size() + name.size() + 3, hash, hash_at,
                      strings, strings_at, symbols, symbols_at, strings_size, names.size(), symbol_size, 24,
                      0, 0}) +
           fields(4, {1, 1, 0, 0}) + std::string(24, '\0') + names;
}

}  // namespace minictk::toolkit
