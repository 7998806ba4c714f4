#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "model/parse_settings.h"
#include "model/sink.h"

// RAR's encryption. libarchive has none, and unar takes a password only on its command line.
namespace windrow::formats {

constexpr size_t aes_block_size = 16;

/// What an archive says about the key of its headers or of one member.
struct RarLock {
    /// Eight bytes in RAR 4, sixteen in RAR 5.
    std::string salt;
    /// The rest is for RAR 5 only.
    uint8_t rounds_log = 0;
    std::string iv = {};
    /// Tells the right password, unless it is empty.
    std::string check = {};
    bool disguises_checksum = false;
};

struct RarKey {
    std::string key;
    /// RAR 4 only.
    std::string iv;
    /// RAR 5 only.
    std::string checksum_key = {};
    std::string check = {};

    /// AES in CBC mode, over the whole blocks.
    std::string decrypt(std::string_view bytes, std::string_view block_before) const;
    uint32_t disguise(uint32_t checksum) const;
};

class RarKeys {
  public:
    RarKeys(const ParseSettings& settings, Sink& sink) : passwords_(settings.passwords), sink_(sink) {}

    /// Takes up the password that fits the lock: by its check if it has one, else by `works`.
    bool find_password(const RarLock& lock, const std::function<bool()>& works);
    /// With the password taken up last.
    const RarKey& key_for(const RarLock& lock);

  private:
    const std::vector<std::string>& passwords_;
    Sink& sink_;
    size_t current_ = 0;
    int failures_ = 0;
    bool is_proven_ = false;
    /// Deriving is slow by design, and members share salts.
    std::map<std::tuple<size_t, std::string, uint8_t>, RarKey> derived_;
};

}  // namespace windrow::formats
