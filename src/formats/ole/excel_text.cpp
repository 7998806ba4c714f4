#include "formats/ole/excel_text.h"

#include "extract/charset/charset.h"
#include "formats/ole/binary.h"

namespace windrow::formats::ole {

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
    return extract::to_utf8(before_zero(reader.take(reader.fixed<uint32_t>())));
}

std::string validation_text(BiffReader& record) {
    constexpr uint64_t string_token = 0x17;
    std::string text;
    record.skip(4);
    for (int left = 4; left > 0; --left)
        text.append(before_zero(record.unicode(record.number(2)))).append("\n");
    const uint64_t formula_size = record.done() ? 0 : record.number(4) & 0xFFFF;
    // Zeros stand between the values.
    if (formula_size > 2 && record.number(1) == string_token) text += record.unicode(record.number(1));
    return text;
}

}  // namespace windrow::formats::ole
