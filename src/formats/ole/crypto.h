#pragma once

#include <openssl/types.h>

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/parse_settings.h"

// What Office's ways of encrypting share, as in [MS-OFFCRYPTO].
namespace windrow::formats::ole {

/// The user's passwords and those that Office itself tries, in UTF-16.
std::vector<std::string> passwords_to_try(const ParseSettings& settings);
[[noreturn]] void throw_locked(const ParseSettings& settings);
[[noreturn]] void throw_unknown_cipher();

constexpr size_t aes_block_size = 16;

/// Chained if there is an `iv`.
std::string decrypt_aes(std::string_view key, std::string_view iv, std::string_view bytes);

class Hash {
  public:
    /// By OpenSSL's name.
    explicit Hash(const std::string& name);

    std::string operator()(std::string_view first, std::string_view second = {}) const;

  private:
    std::unique_ptr<EVP_MD, void (*)(EVP_MD*)> method_;
    std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context_;
};

/// The header that CryptoAPI RC4 and standard AES encryption share, from its version on.
struct CryptoApiHeader {
    explicit CryptoApiHeader(std::string_view bytes);

    size_t key_size;
    std::string_view salt;
    /// Encrypted: sixteen random bytes and then their hash.
    std::string verifier;
};

/// Whether a decrypted verifier ends in the hash of its start.
bool is_verified(std::string_view verifier, const Hash& hash);

/// The RC4 key of a doc, xls or ppt file, plain or through CryptoAPI.
class Rc4Key {
  public:
    /// Throws Trouble (encrypted) unless a password fits.
    Rc4Key(std::string_view header, const ParseSettings& settings);

    /// Each block has a key stream of its own.
    void decrypt_block(uint32_t block, std::span<char> bytes) const;
    void decrypt_stream(std::string& stream, size_t block_size) const;

  private:
    bool is_crypto_api_;
    Hash hash_;
    std::string secret_;
    size_t key_size_ = 16;
};

/// The XOR obfuscation of Word and Excel 95, which later versions can write too.
class XorKey {
  public:
    /// The file states both numbers. Throws Trouble (encrypted) unless a password gives them.
    XorKey(uint16_t key, uint16_t verifier, const ParseSettings& settings);

    void decrypt_word(std::string& stream) const;
    /// `position` is where in the repeating key the bytes start.
    void decrypt_excel(std::span<char> bytes, size_t position) const;

  private:
    std::array<uint8_t, 16> pad_{};
};

}  // namespace windrow::formats::ole
