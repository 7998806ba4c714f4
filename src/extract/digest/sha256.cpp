#include "extract/digest/sha256.h"

#include <openssl/evp.h>

#include <memory>

#include "base/error.h"
#include "base/stop.h"

namespace windrow::extract {

Hash<32> sha256_of(const Content& content, const std::function<void(std::string_view)>& take) {
    static EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    if (!context || EVP_DigestInit_ex(context.get(), algorithm, nullptr) != 1)
        throw Error("OpenSSL cannot compute SHA-256");
    content.for_each_chunk([&](std::string_view bytes) {
        throw_if_stopped();
        EVP_DigestUpdate(context.get(), bytes.data(), bytes.size());
        if (take) take(bytes);
    });
    Hash<32> digest;
    EVP_DigestFinal_ex(context.get(), digest.value.data(), nullptr);
    return digest;
}

}  // namespace windrow::extract
