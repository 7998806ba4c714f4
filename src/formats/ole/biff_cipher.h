#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/ole/crypto.h"

namespace windrow::formats::ole {

/// How a workbook's streams are encrypted, if they are.
class BiffCipher {
  public:
    /// Throws Trouble (encrypted) unless a password fits.
    BiffCipher(std::string_view workbook, const ParseSettings& settings);

    void decrypt(std::string& stream) const;
    const std::optional<Rc4Key>& rc4_key() const { return rc4_; }

  private:
    std::optional<Rc4Key> rc4_;
    std::optional<XorKey> xor_;
};

}  // namespace windrow::formats::ole
