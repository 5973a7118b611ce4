#pragma once

#include <memory>
#include <string_view>

#include "base/digest.hpp"

namespace minictk::hash {

/// Streaming SHA-256, computed by OpenSSL or, on Windows, by the system's BCrypt.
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

}  // namespace minictk::hash
