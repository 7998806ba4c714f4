#pragma once

#include <unicode/ucnv.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

// ICU's charsets. Only charset.cpp, which decides between them, uses this.
namespace windrow::extract {

enum class CharsetFamily : uint8_t {
    unknown,  ///< Also UTF-8, which is believed only when the bytes bear it out.
    legacy,   ///< ASCII, and more in the bytes above it.
    shifted,  ///< Seven bits with escapes.
    wide,     ///< ASCII is not itself.
};

struct Charset {
    CharsetFamily family = CharsetFamily::unknown;
    std::string name;
};

/// What a label means in practice.
Charset find_charset(std::string_view label);

/// Converts a stream in one charset to UTF-8.
class CharsetConverter {
  public:
    explicit CharsetConverter(std::string_view name);

    bool is_single_byte() const { return ucnv_getMaxCharSize(source_.getAlias()) == 1; }
    /// Unless `last`, a cut character waits for the next call.
    void append(std::string_view bytes, bool last, std::string& out);

  private:
    icu::LocalUConverterPointer source_;
    icu::LocalUConverterPointer target_;
    std::array<UChar, 1024> pivot_{};
    UChar* pivot_read_ = pivot_.data();
    UChar* pivot_write_ = pivot_.data();
};

}  // namespace windrow::extract
