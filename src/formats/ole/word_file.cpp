#include "formats/ole/word_file.h"

namespace windrow::formats::ole {

std::string_view WordFile::table(Table number) const {
    constexpr unsigned count_in_97 = 93;
    constexpr unsigned first_after_gap = 38;
    size_t offset = 0x9A + size_t{8} * number;
    if (is_old()) {
        if (number == drawings || number > revision_authors) return {};
        offset = 0x58 + size_t{8} * number + (number >= first_after_gap ? 10 : 0);
    } else if (number >= count_in_97 && number >= at<uint16_t>(header, table_count)) {
        return {};
    }
    const auto size = at<uint32_t>(header, offset + 4);
    return size == 0 ? std::string_view() : part(tables, at<uint32_t>(header, offset), size);
}

std::string_view WordFile::from_table(Table number) const {
    const std::string_view stated = table(number);
    return stated.empty() ? stated : tables.substr(stated.data() - tables.data());
}

}  // namespace windrow::formats::ole
