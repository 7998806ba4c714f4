#include "formats/pdf/furigana.h"

#include <algorithm>

#include "base/utf8.h"

namespace windrow::formats {
namespace {

/// Kana, and the bopomofo that serve Chinese in the same way.
bool is_phonetic(const Glyph& glyph) {
    return glyph.character >= 0x3041 && glyph.character <= 0x312F;
}

bool is_furigana(std::span<const PrintedLine> lines, size_t index) {
    // A page of small kana must not take quadratic time.
    constexpr size_t most_candidates = 64;
    const PrintedLine& line = lines[index];
    if (!std::ranges::all_of(line.glyphs, is_phonetic)) return false;
    const auto below = lines.subspan(index + 1, std::min(lines.size() - index - 1, most_candidates));
    return std::ranges::any_of(below, [&](const PrintedLine& base) {
        return base.direction == line.direction && line.size < 0.7F * base.size &&
               base.baseline - line.baseline < 1.4F * base.size && base.left < line.right &&
               line.left < base.right;
    });
}

}  // namespace

std::string take_furigana(std::vector<PrintedLine>& lines) {
    std::string readings;
    for (size_t index = 0; index < lines.size(); ++index) {
        if (!is_furigana(lines, index)) continue;
        for (const Glyph& glyph : lines[index].glyphs)
            append_character(readings, static_cast<int>(glyph.character));
        readings += '\n';
        lines[index].words.clear();
    }
    std::erase_if(lines, [](const PrintedLine& line) { return line.words.empty(); });
    return readings;
}

}  // namespace windrow::formats
