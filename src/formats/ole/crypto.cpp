#include "formats/ole/crypto.h"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <array>
#include <bit>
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

const unsigned char* unsigned_bytes(std::string_view bytes) {
    return reinterpret_cast<const unsigned char*>(bytes.data());
}

/// XOR takes one byte of each of the first 15 characters.
std::string narrow_password(std::string_view utf16) {
    constexpr size_t longest = 15;
    std::string bytes;
    for (size_t at = 0; at + 1 < utf16.size() && bytes.size() < longest; at += 2)
        bytes += utf16[at] != 0 ? utf16[at] : utf16[at + 1];
    return bytes;
}

uint16_t xor_verifier(std::string_view password) {
    unsigned sum = 0;
    for (size_t at = password.size(); at-- > 0;) {
        sum ^= static_cast<uint8_t>(password[at]);
        sum = (sum << 1 & 0x7FFF) | sum >> 14;
    }
    return sum ^ password.size() ^ 0xCE4B;
}

/// The tables in the specification are those of a CRC-16 over seven bits of each character.
uint16_t xor_key(std::string_view password) {
    const auto step = [](unsigned value) { return (value << 1 ^ (value >> 15 != 0 ? 0x1021 : 0)) & 0xFFFF; };
    unsigned key = 0;
    unsigned weight = 0x8000;
    unsigned start = 0xFFFF;
    for (size_t at = password.size(); at-- > 0;) {
        for (unsigned bit = 0; bit < 8; ++bit) {
            weight = step(weight);
            start = step(start);
            if (((password[at] & 0x7F) >> bit & 1) != 0) key ^= weight;
        }
    }
    return key ^ start;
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

std::string decrypt_aes(std::string_view key, std::string_view iv, std::string_view bytes) {
    const EVP_CIPHER* cipher =
        EVP_get_cipherbyname(fmt::format("AES-{}-{}", key.size() * 8, iv.empty() ? "ECB" : "CBC").c_str());
    const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> context(EVP_CIPHER_CTX_new(),
                                                                             EVP_CIPHER_CTX_free);
    std::string plain(bytes.size() - bytes.size() % aes_block_size, '\0');
    int size = 0;
    if (cipher == nullptr ||
        EVP_DecryptInit_ex(context.get(), cipher, nullptr, unsigned_bytes(key), unsigned_bytes(iv)) != 1 ||
        EVP_CIPHER_CTX_set_padding(context.get(), 0) != 1 ||
        EVP_DecryptUpdate(context.get(), reinterpret_cast<unsigned char*>(plain.data()), &size,
                          unsigned_bytes(bytes), static_cast<int>(plain.size())) != 1)
        throw_unknown_cipher();
    return plain;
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

XorKey::XorKey(uint16_t key, uint16_t verifier, const ParseSettings& settings) {
    using namespace std::string_view_literals;
    constexpr std::string_view filler = "\xBB\xFF\xFF\xBA\xFF\xFF\xB9\x80\0\xBE\x0F\0\xBF\x0F\0\0"sv;
    for (const std::string& wide : passwords_to_try(settings)) {
        std::string password = narrow_password(wide);
        if (xor_key(password) != key || xor_verifier(password) != verifier) continue;
        password += filler;
        for (size_t at = 0; at < pad_.size(); ++at) pad_[at] = password[at] ^ key >> (at % 2 * 8);
        return;
    }
    throw_locked(settings);
}

void XorKey::decrypt_word(std::string& stream) const {
    for (size_t at = 0; at < stream.size(); ++at) {
        const auto plain = static_cast<char>(stream[at] ^ std::rotr(pad_[at % pad_.size()], 1));
        // Word leaves a byte alone if it is zero, or would become zero.
        if (stream[at] != 0 && plain != 0) stream[at] = plain;
    }
}

void XorKey::decrypt_excel(std::span<char> bytes, size_t position) const {
    for (char& byte : bytes) {
        const uint8_t pad = std::rotl(pad_[position++ % pad_.size()], 2);
        byte = static_cast<char>(std::rotl(static_cast<uint8_t>(byte), 3) ^ pad);
    }
}

}  // namespace windrow::formats::ole
