#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/builtin/archives/zip_directory.h"
#include "formats/packages/xml_reader.h"

namespace windrow::formats {

/// How one part of an OpenDocument package is encrypted: with Blowfish, or AES in CBC or GCM, under a key
/// from PBKDF2 or Argon2id.
class OdfCipher {
  public:
    /// Takes the part's entry in the manifest, and then each element inside it.
    void describe(const Element& element);
    /// False for a key that no password gives, as with OpenPGP.
    bool takes_a_password() const { return rounds_ > 0; }

    /// Decrypts and inflates. Returns whether that gave the stated size, which it does not with a wrong
    /// password.
    bool unpack(std::string stored, std::string_view password, const ZipDirectory::Take& take) const;

  private:
    std::string key_for(std::string_view password) const;
    bool decrypt(std::string& bytes, const std::string& key) const;

    uint64_t size_ = 0;
    std::string algorithm_;
    std::string start_vector_;
    std::string salt_;
    bool starts_with_sha256_ = false;
    size_t key_size_ = 16;
    unsigned long rounds_ = 0;
    /// These are 0 for PBKDF2.
    unsigned long argon_kib_ = 0;
    unsigned long argon_lanes_ = 0;
};

}  // namespace windrow::formats
