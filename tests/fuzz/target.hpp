#pragma once

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "minictk/error.hpp"

namespace minictk::fuzz {

/// Each target defines it. A crash, a sanitizer's report or any exception that leaves it is a finding.
void try_input(std::string_view bytes);

/// What `read` returns, or nothing if it refuses the input as it should: with an `Error`.
template <class Read>
auto accepted(Read read) -> std::optional<decltype(read())> {
    try {
        return read();
    } catch (const Error&) {
        return std::nullopt;
    }
}

inline void require(bool holds) {
    if (!holds) std::abort();
}

}  // namespace minictk::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers): each program includes this once
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    minictk::fuzz::try_input({reinterpret_cast<const char*>(data), size});
    return 0;
}
