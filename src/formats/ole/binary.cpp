#include "formats/ole/binary.h"

#include "base/ascii.h"
#include "text/charset.h"

namespace windrow::ole {

std::string from_utf16(std::string_view bytes) {
    // Most strings are ASCII, and too short to repay opening a converter.
    std::string text;
    for (; bytes.size() >= 2 && load<uint16_t>(bytes.data()) < 0x80; bytes.remove_prefix(2)) text += bytes[0];
    if (bytes.size() < 2) return text;
    // The mark leaves the decoder nothing to guess.
    return text + to_utf8(std::string("\xFF\xFE").append(bytes.substr(0, bytes.size() & ~size_t{1})));
}

std::string from_narrow_utf16(std::string_view bytes) {
    if (std::all_of(bytes.begin(), bytes.end(), is_ascii)) return std::string(bytes);
    return from_code_page(bytes, 1252);
}

}  // namespace windrow::ole
