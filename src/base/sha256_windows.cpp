#include <windows.h>
// bcrypt.h needs windows.h first.
#include <bcrypt.h>

#include "base/sha256.hpp"
#include "base/text/text.hpp"

namespace minictk::hash {
namespace {

void require(NTSTATUS status) {
    if (status < 0) throw failed("Windows cannot compute SHA-256");
}

BCRYPT_HASH_HANDLE start() {
    static const BCRYPT_ALG_HANDLE algorithm = [] {
        BCRYPT_ALG_HANDLE opened = nullptr;
        require(BCryptOpenAlgorithmProvider(&opened, BCRYPT_SHA256_ALGORITHM, nullptr, 0));
        return opened;
    }();
    BCRYPT_HASH_HANDLE context = nullptr;
    require(BCryptCreateHash(algorithm, &context, nullptr, 0, nullptr, 0, BCRYPT_HASH_REUSABLE_FLAG));
    return context;
}

}  // namespace

void Sha256::Free::operator()(void* context) const {
    BCryptDestroyHash(context);
}

Sha256::Sha256() : context_(start()) {}

void Sha256::update(std::string_view bytes) {
    while (!bytes.empty()) {
        const auto piece = bytes.substr(0, std::size_t{1} << 30U);
        require(BCryptHashData(context_.get(), reinterpret_cast<UCHAR*>(const_cast<char*>(piece.data())),
                               static_cast<ULONG>(piece.size()), 0));
        bytes.remove_prefix(piece.size());
    }
}

Digest Sha256::finish() {
    Digest digest;
    require(
        BCryptFinishHash(context_.get(), digest.bytes.data(), static_cast<ULONG>(digest.bytes.size()), 0));
    return digest;
}

}  // namespace minictk::hash
