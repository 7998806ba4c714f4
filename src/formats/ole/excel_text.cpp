#include "formats/ole/excel_text.h"

#include "base/ascii.h"
#include "formats/ole/binary.h"
#include "text/charset.h"

namespace windrow::ole {

std::string header_text(std::string_view coded) {
    std::string text;
    for (size_t index = 0; index < coded.size(); ++index) {
        if (coded[index] != '&' || index + 1 == coded.size()) {
            text += coded[index];
            continue;
        }
        const char code = coded[++index];
        if (code == '"') {  // A font.
            index = std::min(coded.find('"', index + 1), coded.size());
        } else if (is_digit(code)) {  // A size.
            if (index + 1 < coded.size() && is_digit(coded[index + 1])) ++index;
        } else if (code == 'K') {  // A colour.
            for (int left = 6; left > 0 && index + 1 < coded.size() && is_ascii(coded[index + 1]); --left)
                ++index;
        } else if (!is_letter(code)) {
            text += code;
        } else if (std::string_view("BIUESXYOH").find(code) == std::string_view::npos) {
            text += ' ';
        }
    }
    return text;
}

std::string hyperlink_text(std::string_view record) {
    enum Flag : uint16_t { has_target = 0x1, has_label = 0x10, has_frame = 0x80, target_is_text = 0x100 };
    constexpr uint32_t url_class = 0x79EAC9E0;
    constexpr uint32_t file_class = 0x00000303;
    ByteReader reader(from(record, 28));
    const auto options = reader.fixed<uint32_t>();
    const auto take_wide = [&](uint64_t width) {
        return std::string(before_zero(from_utf16(reader.take(width * reader.fixed<uint32_t>()))));
    };
    // The label repeats the cell.
    if ((options & has_label) != 0) take_wide(2);
    if ((options & has_frame) != 0) take_wide(2);
    if ((options & has_target) == 0) return {};
    if ((options & target_is_text) != 0) return take_wide(2);
    const auto target_class = at<uint32_t>(reader.take(16), 0);
    if (target_class == url_class) return take_wide(1);
    if (target_class != file_class) return {};
    reader.take(2);
    return to_utf8(before_zero(reader.take(reader.fixed<uint32_t>())));
}

}  // namespace windrow::ole
