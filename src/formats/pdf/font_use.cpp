#include "formats/pdf/font_use.h"

#include <string_view>

namespace windrow::formats {

void FontUse::add(unsigned code, unsigned character) {
    const auto is_among = [&](std::string_view set) {
        return character < 0x80 && set.find(static_cast<char>(character)) != std::string_view::npos;
    };
    if (is_among(" \t\r\n")) return;
    ++all_;
    codes_.set(code % codes_.size());
    if (character < ' ' || (character >= 0xE000 && character <= 0xF8FF) || character == 0xFFFD) {
        ++meaningless_;
    } else if (is_among("!\"#&'*+?@\\^`|~")) {
        ++signs_;
        odd_signs_seen_.set(character);
    } else if (is_among("$%(),-./")) {
        ++signs_;
    } else if ((character | 0x20) >= 'a' && (character | 0x20) <= 'z') {
        ++letters_;
        if (is_among("aeinostAEINOST")) ++common_letters_;
    } else if (character >= 0xC0 && character <= 0xFF) {
        ++accented_;
    }
}

bool FontUse::is_unreadable() const {
    // Bullets and mathematical signs are few.
    constexpr size_t least_codes = 6;
    constexpr size_t least_sample = 40;
    if (codes_.count() < least_codes) return false;
    if (meaningless_ * 3 > all_) return true;
    if (all_ < least_sample) return false;
    const bool is_numbered_by_first_use = signs_ * 3 > all_ && odd_signs_seen_.count() >= 4;
    // In any language that is written in Latin letters, these make up about half.
    const bool is_shifted = letters_ * 3 > all_ * 2 && (common_letters_ + accented_) * 4 < letters_;
    const bool is_another_alphabet = accented_ * 3 > all_ * 2;
    return is_numbered_by_first_use || is_shifted || is_another_alphabet;
}

}  // namespace windrow::formats
