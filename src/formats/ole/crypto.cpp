#include "formats/ole/crypto.h"

#include <openssl/evp.h>

#include <array>
#include <numeric>

#include "formats/ole/binary.h"
#include "model/parse_settings.h"
#include "model/status.h"

namespace windrow::formats::ole {
namespace {

constexpr size_t salt_size = 16;
constexpr size_t forty_bits = 5;

/// OpenSSL has RC4 only in its legacy provider, which a system may lack.
void apply_rc4(std::string_view key, std::span<char> bytes) {
    std::array<uint8_t, 256> state{};
    std::iota(state.begin(), state.end(), 0);
    uint8_t j = 0;
    for (size_t i = 0; i < state.size(); ++i) {
        j += state[i] + static_cast<uint8_t>(key[i % key.size()]);
        std::swap(state[i], state[j]);
    }
    uint8_t i = j = 0;
    for (char& byte : bytes) {
        j += state[++i];
        std::swap(state[i], state[j]);
        byte = static_cast<char>(byte ^ state[static_cast<uint8_t>(state[i] + state[j])]);
    }
}

}  // namespace

std::vector<std::string> passwords_to_try(const ParseSettings& settings) {
    // With these Excel and PowerPoint encrypt a file that is only protected from changes.
    std::vector<std::string> passwords = {to_utf16("VelvetSweatshop"), to_utf16("/01Hannes Ruescher/01")};
    for (const std::string& password : settings.passwords) passwords.push_back(to_utf16(password));
    return passwords;
}

void throw_locked(const ParseSettings& settings) {
    throw Trouble(Status::encrypted,
                  settings.passwords.empty() ? "it needs a password" : "none of the passwords opens it");
}

void throw_unknown_cipher() {
    throw Trouble(Status::encrypted, "Windrow cannot undo its kind of encryption");
}

Hash::Hash(const std::string& name)
    : method_(EVP_MD_fetch(nullptr, name.c_str(), nullptr), EVP_MD_free),
      context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
    if (!method_ || !context_) throw_unknown_cipher();
}

std::string Hash::operator()(std::string_view first, std::string_view second) const {
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    unsigned size = 0;
    if (EVP_DigestInit_ex(context_.get(), method_.get(), nullptr) != 1 ||
        EVP_DigestUpdate(context_.get(), first.data(), first.size()) != 1 ||
        EVP_DigestUpdate(context_.get(), second.data(), second.size()) != 1 ||
        EVP_DigestFinal_ex(context_.get(), digest.data(), &size) != 1 || size == 0)
        throw_unknown_cipher();
    return {digest.begin(), digest.begin() + size};
}

CryptoApiHeader::CryptoApiHeader(std::string_view bytes) {
    ByteReader reader(from(bytes, 8));
    const auto key_bits = at<uint32_t>(reader.take(reader.fixed<uint32_t>()), 16);
    key_size = key_bits == 0 ? forty_bits : key_bits / 8;
    if (key_size < forty_bits || key_size > 32) throw_unknown_cipher();
    salt = reader.take(reader.fixed<uint32_t>());
    verifier = reader.take(salt_size);
    reader.take(4);
    verifier += reader.rest().substr(0, 32);
}

bool is_verified(std::string_view verifier, const Hash& hash) {
    return from(verifier, salt_size).starts_with(hash(verifier.substr(0, salt_size)));
}

Rc4Key::Rc4Key(std::string_view header, const ParseSettings& settings)
    : is_crypto_api_(at<uint16_t>(header, 2) == 2), hash_(is_crypto_api_ ? "SHA1" : "MD5") {
    std::string_view salt = part(header, 4, salt_size);
    std::string verifier(part(header, 4 + salt_size, 32));
    if (is_crypto_api_) {
        const CryptoApiHeader parsed(header);
        salt = parsed.salt;
        verifier = parsed.verifier;
        key_size_ = parsed.key_size;
    } else if (at<uint16_t>(header, 2) != 1) {
        throw_unknown_cipher();
    }
    for (const std::string& password : passwords_to_try(settings)) {
        if (is_crypto_api_) {
            secret_ = hash_(salt, password);
        } else {
            const std::string salted = hash_(password).substr(0, forty_bits).append(salt);
            std::string repeated;
            for (int time = 0; time < 16; ++time) repeated += salted;
            secret_ = hash_(repeated).substr(0, forty_bits);
        }
        std::string plain = verifier;
        decrypt_block(0, plain);
        if (is_verified(plain, hash_)) return;
    }
    throw_locked(settings);
}

void Rc4Key::decrypt_block(uint32_t block, std::span<char> bytes) const {
    std::string key = hash_(secret_, bytes_of(block)).substr(0, key_size_);
    if (key_size_ == forty_bits) key.resize(16);
    apply_rc4(key, bytes);
}

void Rc4Key::decrypt_stream(std::string& stream, size_t block_size) const {
    for (size_t offset = 0; offset < stream.size(); offset += block_size)
        decrypt_block(offset / block_size, {&stream[offset], std::min(block_size, stream.size() - offset)});
}

}  // namespace windrow::formats::ole
