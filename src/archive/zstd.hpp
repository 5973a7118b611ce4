#pragma once

// For the constructors that take an allocator. Shared builds of zstd have had them for years.
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>
#include <zstd_errors.h>

#include <cstdlib>

#include "sys/machine.hpp"

namespace minictk::archive {

inline constexpr ZSTD_customMem zstd_allocator{
    .customAlloc = [](void* /*opaque*/, std::size_t size) { return sys::allocate_window(size); },
    .customFree = [](void* /*opaque*/, void* block) { std::free(block); }};

}  // namespace minictk::archive
