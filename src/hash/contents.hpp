#pragma once

#include "model/entry.hpp"

namespace minictk::hash {

/// One hash for all that an archive unpacks to. Lock files and receipts store it, so it can never change;
/// docs/formats.md defines it.
Digest contents(const FileIndex& index);

}  // namespace minictk::hash
