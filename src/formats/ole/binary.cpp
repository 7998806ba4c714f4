#include "formats/ole/binary.h"

#include "extract/charset/charset.h"
#include "formats/sdk/font_charset.h"

namespace windrow::formats::ole {

unsigned code_page_of_font(uint8_t charset) {
    constexpr uint8_t symbols = 2;
    constexpr uint8_t first_of_dos = 254;
    return charset <= symbols || charset >= first_of_dos ? 0 : code_page_of_charset(charset);
}

std::string from_narrow_utf16(std::string_view bytes) {
    if (std::all_of(bytes.begin(), bytes.end(), is_ascii)) return std::string(bytes);
    return extract::from_code_page(bytes, 1252);
}

}  // namespace windrow::formats::ole
