#include <openssl/evp.h>

#include "base/sha256.hpp"
#include "base/text/text.hpp"

namespace minictk::hash {
namespace {

void require(bool succeeded) {
    if (!succeeded) throw failed("OpenSSL cannot compute SHA-256", "check OpenSSL's configuration");
}

void start(void* context) {
    // Fetched once: EVP_sha256() looks the algorithm up again, under a lock, for every file.
    static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
    require(context != nullptr &&
            EVP_DigestInit_ex(static_cast<EVP_MD_CTX*>(context), algorithm, nullptr) == 1);
}

}  // namespace

void Sha256::Free::operator()(void* context) const {
    EVP_MD_CTX_free(static_cast<EVP_MD_CTX*>(context));
}

Sha256::Sha256() : context_(EVP_MD_CTX_new()) {
    start(context_.get());
}

void Sha256::update(std::string_view bytes) {
    require(EVP_DigestUpdate(static_cast<EVP_MD_CTX*>(context_.get()), bytes.data(), bytes.size()) == 1);
}

Digest Sha256::finish() {
    Digest digest;
    require(EVP_DigestFinal_ex(static_cast<EVP_MD_CTX*>(context_.get()), digest.bytes.data(), nullptr) == 1);
    start(context_.get());
    return digest;
}

}  // namespace minictk::hash
