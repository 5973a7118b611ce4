#pragma once

// This exposes the constructors that take an allocator. Shared builds of zstd have exported them for years.
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>
#include <zstd_errors.h>

namespace minictk::archive {

/// An allocator that reuses one chunk's long window for the next chunk, since touching 128 MiB of fresh
/// memory takes about as long as decoding into it. It frees every window once no codec is using any.
extern const ZSTD_customMem zstd_allocator;

}  // namespace minictk::archive
