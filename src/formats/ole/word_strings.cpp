#include "formats/ole/word_strings.h"

#include "formats/ole/binary.h"

namespace windrow::formats::ole {

std::vector<std::string> read_string_table(std::string_view table) {
    if (!table.starts_with("\xFF\xFF")) return {};
    std::vector<std::string> strings;
    ByteReader reader(from(table, 6));
    while (strings.size() < at<uint16_t>(table, 2)) {
        strings.push_back(from_utf16(reader.take(uint64_t{2} * reader.fixed<uint16_t>())));
        reader.take(at<uint16_t>(table, 4));
    }
    return strings;
}

DropDown read_drop_down(std::string_view record) {
    constexpr unsigned drop_down = 2;
    constexpr unsigned unchosen = 25;
    const std::string_view form = from(record, at<uint16_t>(record, 4));
    if (!form.starts_with("\xFF\xFF\xFF\xFF") || (at<uint16_t>(form, 4) & 3) != drop_down) return {};
    const unsigned chosen = (at<uint16_t>(form, 4) >> 2) & 0x1F;
    ByteReader reader(from(form, 10));
    const auto skip_strings = [&](int count) {
        for (; count > 0; --count) reader.take(uint64_t{2} * reader.fixed<uint16_t>() + 2);
    };
    skip_strings(1);  // Its name.
    const unsigned preset = reader.fixed<uint16_t>();
    skip_strings(5);  // Its format, help and macros.
    return {read_string_table(reader.rest()), chosen == unchosen ? preset : chosen};
}

}  // namespace windrow::formats::ole
