#pragma once

// For the constructors that take an allocator. Shared builds of zstd have had them for years.
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>
#include <zstd_errors.h>

namespace minictk::archive {

/// Hands the long window of one chunk on to the next, since touching 128 MiB of fresh memory takes about as
/// long as decoding into it. It keeps nothing once no codec is at work.
extern const ZSTD_customMem zstd_allocator;

}  // namespace minictk::archive
