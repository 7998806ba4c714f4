#include "formats/pdf/accents.h"

#include <unicode/unorm2.h>

#include <cmath>

namespace windrow::formats {
namespace {

/// The combining form of an accent that stands alone; else 0.
UChar32 combining_form(char32_t accent) {
    switch (accent) {
        case U'`': return 0x300;
        case U'´': return 0x301;
        case U'^':
        case U'ˆ': return 0x302;
        case U'~':
        case U'˜': return 0x303;
        case U'¯': return 0x304;
        case U'˘': return 0x306;
        case U'˙': return 0x307;
        case U'¨': return 0x308;
        case U'˚': return 0x30A;
        case U'˝': return 0x30B;
        case U'ˇ': return 0x30C;
        case U'¸': return 0x327;
        case U'˛': return 0x328;
        default: return 0;
    }
}

/// 0 unless the accent lies over or under the letter, and Unicode has a character for the two.
char32_t composed(const Glyph& letter, const Glyph& accent) {
    const UChar32 mark = combining_form(accent.character);
    const float middle = (accent.left + accent.right) / 2;
    if (mark == 0 || middle <= letter.left || middle >= letter.right ||
        std::abs(accent.baseline - letter.baseline) > letter.size / 2)
        return 0;
    UErrorCode error = U_ZERO_ERROR;
    const UNormalizer2* normalizer = unorm2_getNFCInstance(&error);
    if (U_FAILURE(error) != 0) return 0;
    const auto base = static_cast<UChar32>(letter.character == U'ı' ? U'i' : letter.character);
    const UChar32 both = unorm2_composePair(normalizer, base, mark);
    return both < 0 ? 0 : static_cast<char32_t>(both);
}

}  // namespace

bool join_accent(Glyph& first, const Glyph& second) {
    if (const char32_t both = composed(first, second)) {
        first.character = both;
        return true;
    }
    const char32_t both = composed(second, first);
    if (both == 0) return false;
    const bool follows_space = first.follows_space;
    first = second;
    first.character = both;
    first.follows_space = follows_space;
    return true;
}

}  // namespace windrow::formats
