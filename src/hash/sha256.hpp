#pragma once

#include <memory>
#include <string_view>

#include "model/digest.hpp"
#include "model/entry.hpp"

namespace minictk::hash {

/// Streaming SHA-256, on OpenSSL or, on Windows, the system's own.
class Sha256 {
public:
    Sha256();

    void update(std::string_view bytes);
    /// Returns the digest and starts afresh.
    Digest finish();

private:
    struct Free {
        void operator()(void* context) const;
    };
    std::unique_ptr<void, Free> context_;
};

inline Digest sha256(std::string_view bytes) {
    Sha256 hasher;
    hasher.update(bytes);
    return hasher.finish();
}

/// One hash for all that an archive unpacks to. Lock files and receipts store it, so it can never change;
/// docs/reference/formats.md defines it.
Digest contents(const FileIndex& index);

}  // namespace minictk::hash
