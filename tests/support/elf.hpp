#pragma once

#include "support/files.hpp"

namespace minictk::test {

/// The smallest ELF file that needs these libraries: a header, two segments, a dynamic section and its names.
inline std::string elf_needing(const Strings& libraries, const std::string& runpath = {},
                               std::uint64_t processor = 62) {
    const auto numbers = [](std::initializer_list<std::uint64_t> values, std::size_t size = 8) {
        std::string bytes;
        for (const auto value : values) {
            for (std::size_t i = 0; i < size; ++i) bytes += static_cast<char>(value >> (8 * i));
        }
        return bytes;
    };
    constexpr std::uint64_t headers = 64 + 2 * 56;
    constexpr std::uint64_t base = 0x400000;
    std::string names = runpath + '\0';
    auto dynamic = numbers({29, 0});
    for (const auto& library : libraries) {
        dynamic += numbers({1, names.size()});
        names += library + '\0';
    }
    dynamic += numbers({5, base + headers + dynamic.size() + 32, 0, 0});
    const auto size = headers + dynamic.size() + names.size();
    return "\177ELF\2\1\1" + std::string(9, '\0') + numbers({3, processor, 1, 0}, 2) + numbers({0, 64, 0}) +
           numbers({0, 0, 64, 56, 2, 0, 0, 0}, 2) + numbers({1, 0, base, base, size, size, 1}) +
           numbers({2, headers, base + headers, 0, dynamic.size(), dynamic.size(), 8}) + dynamic + names;
}

}  // namespace minictk::test
