#include "formats/archives/rar_cipher.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include <memory>

#include "base/bytes.h"
#include "formats/sdk/utf16.h"

namespace windrow::formats {
namespace {

constexpr size_t sha256_size = 32;

const unsigned char* in(std::string_view bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
}

unsigned char* out(std::string& bytes) {
    return reinterpret_cast<unsigned char*>(bytes.data());
}

std::string folded(std::string_view bytes, size_t size) {
    std::string sum(size, '\0');
    for (size_t at = 0; at < bytes.size(); ++at)
        sum[at % size] = static_cast<char>(sum[at % size] ^ bytes[at]);
    return sum;
}

/// SHA-1 over many numbered copies of password and salt. Sixteen digests along the way give the IV.
RarKey derive4(const std::string& password, const RarLock& lock) {
    constexpr uint32_t rounds = 1 << 18;
    using Hash = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;
    const Hash hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    const Hash copy(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    EVP_DigestInit(hash.get(), EVP_sha1());
    std::string round = to_utf16(password) + lock.salt + "###";
    std::string digest(20, '\0');
    RarKey key;
    for (uint32_t number = 0; number < rounds; ++number) {
        std::memcpy(&round[round.size() - 3], &number, 3);
        EVP_DigestUpdate(hash.get(), round.data(), round.size());
        if (number % (rounds / aes_block_size) != 0) continue;
        EVP_MD_CTX_copy(copy.get(), hash.get());
        EVP_DigestFinal(copy.get(), out(digest), nullptr);
        key.iv += digest.back();
    }
    EVP_DigestFinal(hash.get(), out(digest), nullptr);
    // Each four bytes are reversed.
    for (size_t at = 0; at < aes_block_size; ++at) key.key += digest[at ^ 3];
    return key;
}

/// One chain of PBKDF2 gives the key, and the two other values 16 and 32 rounds later.
RarKey derive5(const std::string& password, const RarLock& lock) {
    const auto after = [&](int more_rounds) {
        std::string value(sha256_size, '\0');
        PKCS5_PBKDF2_HMAC(password.data(), static_cast<int>(password.size()), in(lock.salt),
                          static_cast<int>(lock.salt.size()), (1 << lock.rounds_log) + more_rounds,
                          EVP_sha256(), sha256_size, out(value));
        return value;
    };
    return {.key = after(0), .checksum_key = after(16), .check = folded(after(32), 8)};
}

}  // namespace

std::string RarKey::decrypt(std::string_view bytes, std::string_view block_before) const {
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> cipher(EVP_CIPHER_CTX_new(),
                                                                                 EVP_CIPHER_CTX_free);
    std::string plain(bytes.size() - bytes.size() % aes_block_size, '\0');
    int size = 0;
    if (block_before.size() != aes_block_size) return {};
    EVP_DecryptInit(cipher.get(), key.size() == sha256_size ? EVP_aes_256_cbc() : EVP_aes_128_cbc(), in(key),
                    in(block_before));
    EVP_CIPHER_CTX_set_padding(cipher.get(), 0);
    EVP_DecryptUpdate(cipher.get(), out(plain), &size, in(bytes), static_cast<int>(plain.size()));
    return plain;
}

uint32_t RarKey::disguise(uint32_t checksum) const {
    std::string code(sha256_size, '\0');
    HMAC(EVP_sha256(), checksum_key.data(), static_cast<int>(checksum_key.size()), in(bytes_of(checksum)),
         sizeof checksum, out(code), nullptr);
    return load<uint32_t>(folded(code, sizeof checksum).data());
}

const RarKey& RarKeys::key_for(const RarLock& lock) {
    const auto [entry, is_new] = derived_.try_emplace({current_, lock.salt, lock.rounds_log});
    if (is_new) {
        sink_.allow_seconds(1);
        entry->second = (lock.iv.empty() ? derive4 : derive5)(passwords_.at(current_), lock);
    }
    return entry->second;
}

bool RarKeys::find_password(const RarLock& lock, const std::function<bool()>& works) {
    // An archive seldom has more than one password, so the whole list is not tried on each member.
    constexpr int most_failures = 3;
    const size_t tries = failures_ < most_failures ? passwords_.size() : size_t{is_proven_};
    const size_t first = current_;
    for (size_t step = 0; step < tries; ++step) {
        current_ = (first + step) % passwords_.size();
        if (lock.check.empty() ? works() : key_for(lock).check == lock.check) return is_proven_ = true;
    }
    current_ = first;
    ++failures_;
    return false;
}

}  // namespace windrow::formats
