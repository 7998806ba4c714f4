#include "formats/sdk/utf16.h"

#include "base/bytes.h"
#include "base/utf8.h"
#include "extract/charset/charset.h"

namespace windrow::formats {

std::string from_utf16(std::string_view bytes) {
    // Most strings are ASCII, and too short to repay opening a converter.
    std::string text;
    for (; bytes.size() >= 2 && load<uint16_t>(bytes.data()) < 0x80; bytes.remove_prefix(2)) text += bytes[0];
    if (bytes.size() < 2) return text;
    // The mark leaves the decoder nothing to guess.
    return text +
           extract::to_utf8(std::string("\xFF\xFE").append(bytes.substr(0, bytes.size() & ~size_t{1})));
}

std::string to_utf16(std::string_view text) {
    std::string wide;
    const auto add = [&](int unit) { wide += bytes_of(static_cast<uint16_t>(unit)); };
    for (size_t offset = 0; offset < text.size();) {
        const int character = next_character(text, offset);
        if (character > 0xFFFF) add(0xD7C0 + (character >> 10));
        add(character > 0xFFFF ? 0xDC00 | (character & 0x3FF) : character);
    }
    return wide;
}

}  // namespace windrow::formats
