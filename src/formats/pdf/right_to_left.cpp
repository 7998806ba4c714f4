#include "formats/pdf/right_to_left.h"

#include <unicode/ubidi.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "base/ascii.h"
#include "base/utf8.h"

namespace windrow::formats {
namespace {

enum class Writing : uint8_t { either_way, left_to_right, right_to_left };

Writing writing_of(char32_t character) {
    if (character < 0x80)
        return is_letter(static_cast<char>(character)) ? Writing::left_to_right : Writing::either_way;
    switch (u_charDirection(static_cast<UChar32>(character))) {
        case U_LEFT_TO_RIGHT: return Writing::left_to_right;
        case U_RIGHT_TO_LEFT:
        case U_RIGHT_TO_LEFT_ARABIC: return Writing::right_to_left;
        default: return Writing::either_way;
    }
}

bool is_right_to_left(char32_t character) {
    constexpr char32_t first_hebrew = 0x590;
    return character >= first_hebrew && writing_of(character) == Writing::right_to_left;
}

std::string reordered(const icu::UnicodeString& text, UBiDiLevel level, UBiDiReorderingMode mode) {
    UErrorCode error = U_ZERO_ERROR;
    const icu::LocalUBiDiPointer bidi(ubidi_open());
    ubidi_setReorderingMode(bidi.getAlias(), mode);
    ubidi_setPara(bidi.getAlias(), text.getBuffer(), text.length(), level, nullptr, &error);
    std::u16string result(text.length(), u'\0');
    const int32_t length =
        ubidi_writeReordered(bidi.getAlias(), result.data(), text.length(), UBIDI_DO_MIRRORING, &error);
    if (U_FAILURE(error) != 0) throw std::bad_alloc();
    std::string utf8;
    return icu::UnicodeString(result.data(), length).toUTF8String(utf8);
}

}  // namespace

std::u32string characters_in(std::string_view utf8) {
    std::u32string characters;
    for (size_t at = 0; at < utf8.size();)
        characters += static_cast<char32_t>(std::max(next_character(utf8, at), 0));
    return characters;
}

double right_to_left_share(std::span<const Glyph> glyphs) {
    const auto count = std::ranges::count_if(glyphs, is_right_to_left, &Glyph::character);
    if (count == 0) return 0;
    const auto others = std::ranges::count_if(
        glyphs, [](const Glyph& glyph) { return writing_of(glyph.character) == Writing::left_to_right; });
    return static_cast<double>(count) / static_cast<double>(count + others);
}

std::u32string in_order_of_print(std::u32string characters) {
    if (std::ranges::none_of(characters, is_right_to_left)) return characters;
    const auto text = icu::UnicodeString::fromUTF32(reinterpret_cast<const UChar32*>(characters.data()),
                                                    static_cast<int32_t>(characters.size()));
    return characters_in(reordered(text, UBIDI_DEFAULT_RTL, UBIDI_REORDER_DEFAULT));
}

bool starts_at_right(std::span<const Glyph> line, double page_share) {
    const auto is_letter = [](const Glyph& glyph) {
        return writing_of(glyph.character) != Writing::either_way;
    };
    const auto first = std::ranges::find_if(line, is_letter);
    if (first == line.end()) return false;
    const bool has_at_left = is_right_to_left(first->character);
    const bool has_at_right =
        is_right_to_left(std::find_if(line.rbegin(), line.rend(), is_letter)->character);
    if (has_at_left && has_at_right) return true;
    const double share = right_to_left_share(line);
    return has_at_left || has_at_right ? share + page_share >= 1 : share > 0.5 && page_share > 0.5;
}

std::string in_order_of_reading(std::string_view line, bool starts_at_right) {
    return reordered(icu::UnicodeString::fromUTF8(line), starts_at_right ? 1 : 0,
                     UBIDI_REORDER_INVERSE_LIKE_DIRECT);
}

}  // namespace windrow::formats
