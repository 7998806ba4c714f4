#include "extract/digests.h"

#include <openssl/evp.h>

#include "base/error.h"

namespace windrow {
namespace {

void check(bool succeeded) {
    if (!succeeded) throw Error("OpenSSL cannot compute MD5, SHA-1 and SHA-256 on this machine");
}

/// Fetched once, as a fetch costs more than hashing a small file.
const std::array<EVP_MD*, 3>& algorithms() {
    static const std::array<EVP_MD*, 3> fetched = {EVP_MD_fetch(nullptr, "MD5", "-fips"),
                                                   EVP_MD_fetch(nullptr, "SHA1", nullptr),
                                                   EVP_MD_fetch(nullptr, "SHA256", nullptr)};
    return fetched;
}

ItemId make_id(std::string_view seed) {
    std::array<unsigned char, 32> digest{};
    check(EVP_Digest(seed.data(), seed.size(), digest.data(), nullptr, algorithms()[2], nullptr) == 1);
    return load<ItemId>(bytes_of(digest).data());
}

}  // namespace

void Digester::Free::operator()(evp_md_ctx_st* context) const {
    EVP_MD_CTX_free(context);
}

Digester::Digester() {
    for (auto& context : contexts_) context.reset(EVP_MD_CTX_new());
}

void Digester::reset() {
    for (size_t at = 0; at < contexts_.size(); ++at) {
        check(EVP_DigestInit_ex2(contexts_[at].get(), algorithms()[at], nullptr) == 1);
    }
}

void Digester::update(std::string_view bytes) {
    for (const auto& context : contexts_)
        check(EVP_DigestUpdate(context.get(), bytes.data(), bytes.size()) == 1);
}

Digests Digester::finish() {
    Digests digests;
    check(EVP_DigestFinal_ex(contexts_[0].get(), digests.md5.value.data(), nullptr) == 1);
    check(EVP_DigestFinal_ex(contexts_[1].get(), digests.sha1.value.data(), nullptr) == 1);
    check(EVP_DigestFinal_ex(contexts_[2].get(), digests.sha256.value.data(), nullptr) == 1);
    return digests;
}

ItemId source_id(std::string_view source) {
    return make_id(std::string("S") += source);
}

ItemId child_id(const ItemId& parent, uint64_t locator) {
    return make_id((std::string("C") += parent.bytes()) += bytes_of(locator));
}

}  // namespace windrow
