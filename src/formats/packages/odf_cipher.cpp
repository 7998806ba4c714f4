#include "formats/packages/odf_cipher.h"

#include <gcrypt.h>
#include <zlib.h>

#include <array>
#include <memory>

#include "base/ascii.h"
#include "formats/builtin/mail/transfer_encoding.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats {
namespace {

/// Fails only for sizes and counts that no cipher has.
void check(gcry_error_t error) {
    if (gcry_err_code(error) == GPG_ERR_ENOMEM) throw std::bad_alloc();
    if (error != 0) throw Trouble(Status::encrypted, "it is encrypted in a way that Windrow does not know");
}

/// How many bytes it gave; none if the data is damaged.
std::optional<uint64_t> inflate_all(std::string& packed, const ZipDirectory::Take& take) {
    z_stream stream{};
    if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, inflateEnd);
    stream.next_in = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_in = packed.size();
    std::string buffer(Content::chunk_size, '\0');
    int result = Z_OK;
    while (result == Z_OK) {
        stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
        stream.avail_out = buffer.size();
        result = inflate(&stream, Z_NO_FLUSH);
        take({buffer.data(), buffer.size() - stream.avail_out});
    }
    return result == Z_STREAM_END ? std::optional(stream.total_out) : std::nullopt;
}

}  // namespace

void OdfCipher::describe(const Element& element) {
    if (element.name == "file-entry") {
        size_ = number_in<uint64_t>(element["size"]);
    } else if (element.name == "algorithm") {
        algorithm_ = to_lower(element["algorithm-name"]);
        start_vector_ = decode_base64(element["initialisation-vector"]);
    } else if (element.name == "start-key-generation") {
        starts_with_sha256_ = element["start-key-generation-name"].ends_with("sha256");
    } else if (element.name == "key-derivation") {
        salt_ = decode_base64(element["salt"]);
        if (!element["key-size"].empty()) key_size_ = number_in<uint8_t>(element["key-size"]);
        argon_kib_ = number_in<uint32_t>(element["argon2-memory"]);
        argon_lanes_ = number_in<uint8_t>(element["argon2-lanes"]);
        rounds_ = number_in<uint32_t>(element[argon_kib_ > 0 ? "argon2-iterations" : "iteration-count"]);
    }
}

std::string OdfCipher::key_for(std::string_view password) const {
    // Writers use up to 600,000 rounds, or three passes over 64 MiB.
    constexpr uint64_t most_work = 10'000'000;
    if (rounds_ * std::max(argon_kib_, 1UL) > most_work)
        throw Trouble(Status::limit, "deriving its key would take too long");
    if (key_size_ == 0 || (argon_kib_ > 0 && argon_lanes_ == 0)) check(GPG_ERR_INV_VALUE);
    gcry_check_version(nullptr);
    const int hash = starts_with_sha256_ ? GCRY_MD_SHA256 : GCRY_MD_SHA1;
    std::string start(gcry_md_get_algo_dlen(hash), '\0');
    gcry_md_hash_buffer(hash, start.data(), password.data(), password.size());
    std::string key(key_size_, '\0');
    if (argon_kib_ == 0) {
        check(gcry_kdf_derive(start.data(), start.size(), GCRY_KDF_PBKDF2, GCRY_MD_SHA1, salt_.data(),
                              salt_.size(), rounds_, key.size(), key.data()));
        return key;
    }
    const std::array<unsigned long, 4> costs = {key.size(), rounds_, argon_kib_, argon_lanes_};
    gcry_kdf_hd_t argon = nullptr;
    check(gcry_kdf_open(&argon, GCRY_KDF_ARGON2, GCRY_KDF_ARGON2ID, costs.data(), costs.size(), start.data(),
                        start.size(), salt_.data(), salt_.size(), nullptr, 0, nullptr, 0));
    const std::unique_ptr<gcry_kdf_handle, void (*)(gcry_kdf_hd_t)> close(argon, gcry_kdf_close);
    check(gcry_kdf_compute(argon, nullptr));
    check(gcry_kdf_final(argon, key.size(), key.data()));
    return key;
}

/// Any padding stays, as deflated data knows its own end.
bool OdfCipher::decrypt(std::string& bytes, const std::string& key) const {
    constexpr size_t block_size = 16;
    const bool is_blowfish = algorithm_.find("blowfish") != std::string::npos;
    const bool is_gcm = algorithm_.ends_with("-gcm");
    if (!is_blowfish && algorithm_.find("#aes") == std::string::npos) check(GPG_ERR_CIPHER_ALGO);
    gcry_cipher_hd_t cipher = nullptr;
    check(gcry_cipher_open(&cipher,
                           is_blowfish        ? GCRY_CIPHER_BLOWFISH
                           : key.size() == 16 ? GCRY_CIPHER_AES128
                           : key.size() == 24 ? GCRY_CIPHER_AES192
                                              : GCRY_CIPHER_AES256,
                           is_blowfish ? GCRY_CIPHER_MODE_CFB
                           : is_gcm    ? GCRY_CIPHER_MODE_GCM
                                       : GCRY_CIPHER_MODE_CBC,
                           0));
    const std::unique_ptr<gcry_cipher_handle, void (*)(gcry_cipher_hd_t)> close(cipher, gcry_cipher_close);
    // One Blowfish key in some thousands counts as weak, and is set all the same.
    gcry_cipher_ctl(cipher, GCRYCTL_SET_ALLOW_WEAK_KEY, nullptr, 1);
    if (const gcry_error_t error = gcry_cipher_setkey(cipher, key.data(), key.size());
        gcry_err_code(error) != GPG_ERR_WEAK_KEY)
        check(error);
    check(gcry_cipher_setiv(cipher, start_vector_.data(), start_vector_.size()));

    std::string tag;
    if (is_gcm) {
        // The vector comes again before the data, and the tag after it.
        if (bytes.size() < start_vector_.size() + block_size) return false;
        tag = bytes.substr(bytes.size() - block_size);
        bytes.erase(bytes.size() - block_size).erase(0, start_vector_.size());
    } else if (!is_blowfish) {
        bytes.resize(bytes.size() / block_size * block_size);
    }
    check(gcry_cipher_decrypt(cipher, bytes.data(), bytes.size(), nullptr, 0));
    return !is_gcm || gcry_cipher_checktag(cipher, tag.data(), tag.size()) == 0;
}

bool OdfCipher::unpack(std::string stored, std::string_view password, const ZipDirectory::Take& take) const {
    return decrypt(stored, key_for(password)) && inflate_all(stored, take) == size_;
}

}  // namespace windrow::formats
