#include "formats/pdf/typesetter.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "base/utf8.h"
#include "formats/pdf/right_to_left.h"

namespace windrow::formats {
namespace {

bool is_blank(char32_t character) {
    return character <= ' ' || (character >= 0xA0 && u_isUWhiteSpace(static_cast<UChar32>(character)) != 0);
}

/// A line with the printed text, if it is more than a ligature or a syllable and says something else.
std::string printed_unless_same(std::span<const Glyph> glyphs, std::u32string actual) {
    constexpr size_t least_glyphs = 4;
    if (glyphs.size() < least_glyphs) return {};
    std::erase_if(actual, is_blank);
    if (std::ranges::equal(glyphs, in_order_of_print(std::move(actual)), {}, &Glyph::character)) return {};
    std::string printed;
    float right = glyphs[0].left;
    for (const Glyph& glyph : glyphs) {
        if (glyph.follows_space || std::abs(glyph.left - right) > least_space * glyph.size) printed += ' ';
        if (glyph.character != FZ_REPLACEMENT_CHARACTER)
            append_character(printed, static_cast<int>(glyph.character));
        right = glyph.right;
    }
    return printed + '\n';
}

}  // namespace

void Typesetter::show(std::string_view bytes, const TextStyle& style, const fz_matrix& transform) {
    if (bytes.empty()) return;
    page_.is_damaged |= style.font == nullptr || style.font->is_missing();
    if (style.font == nullptr) return;
    Font& font = *style.font;
    const bool is_vertical = font.is_vertical();
    const fz_matrix to_page = fz_concat(pen.now, transform);
    const float stretch = style.size * style.horizontal_scale;
    const Leveller::Point along = Leveller::Point(to_page.a, to_page.b) * stretch;
    const float unit = std::sqrt(std::norm(along));
    const Leveller::Point direction = unit > 0 ? along / unit : 1;
    const float size =
        std::abs(style.size) * std::sqrt(to_page.c * to_page.c + to_page.d * to_page.d) * font.scale();

    float distance = 0;
    while (!bytes.empty()) {
        const Font::Code& code = font.take_code(bytes);
        fz_point origin = {distance * style.horizontal_scale, style.rise};
        float advance = code.width;
        if (is_vertical) {
            const pdf_vmtx metrics = font.vertical_metrics(code);
            const auto scaled = [&](float thousandths) { return thousandths * style.size / 1000; };
            origin = {-scaled(metrics.x), distance + style.rise - scaled(metrics.y)};
            advance = static_cast<float>(metrics.w) / 1000;
        }
        distance += advance * style.size + style.character_spacing;
        if (code.value == ' ' && code.byte_count == 1) distance += style.word_spacing;

        const fz_point place = {origin.x * to_page.a + origin.y * to_page.c + to_page.e,
                                origin.x * to_page.b + origin.y * to_page.d + to_page.f};
        if (style.is_invisible) {
            note_invisible(place);
        } else {
            ++page_.visible;
            font.use.add(code.value, code.character);
        }
        Glyph glyph = leveller_.level({place.x, place.y}, direction, size);
        glyph.right += std::abs(code.width) * unit;
        glyph.has_vertical_font = is_vertical;
        // Glyphs are sorted by their places, which must therefore be numbers.
        if (!std::isfinite(glyph.right + glyph.baseline + glyph.size))
            glyph = {0, 0, 0, 0, 0, Direction::right};
        if (code.is_ligature) {
            add_several(glyph, font.characters_of(code));
        } else if (code.character == 0 && !marks_.empty() && !marks_.back().actual_text.empty()) {
            // It only holds the place for the actual text.
            add(glyph, FZ_REPLACEMENT_CHARACTER);
        } else {
            add(glyph, code.character);
        }
    }
    move_pen(distance, style);
}

void Typesetter::kern(float amount, const TextStyle& style) {
    move_pen(-amount * style.size / 1000, style);
}

void Typesetter::move_pen(float distance, const TextStyle& style) {
    pen.now = style.font != nullptr && style.font->is_vertical()
                  ? fz_pre_translate(pen.now, 0, distance)
                  : fz_pre_translate(pen.now, distance * style.horizontal_scale, 0);
}

void Typesetter::add(Glyph glyph, char32_t character) {
    glyph.character = character;
    glyph.follows_space = std::exchange(follows_space_, is_blank(character));
    if (!follows_space_) page_.glyphs.push_back(glyph);
}

void Typesetter::add_several(Glyph glyph, std::u32string characters) {
    characters = in_order_of_print(std::move(characters));
    const float width = glyph.width() / static_cast<float>(characters.size());
    for (const char32_t character : characters) {
        glyph.right = glyph.left + width;
        add(glyph, character);
        glyph.left = glyph.right;
    }
}

void Typesetter::begin_mark(std::string actual_text) {
    marks_.push_back({std::move(actual_text), page_.glyphs.size()});
}

void Typesetter::end_mark() {
    if (marks_.empty()) return;
    const Mark mark = std::move(marks_.back());
    marks_.pop_back();
    std::vector<Glyph>& glyphs = page_.glyphs;
    if (mark.actual_text.empty() || mark.first_glyph >= glyphs.size()) return;
    Glyph whole = glyphs[mark.first_glyph];
    for (const Glyph& glyph : std::span(glyphs).subspan(mark.first_glyph)) {
        if (glyph.direction != whole.direction || std::abs(glyph.baseline - whole.baseline) > whole.size)
            break;
        whole.left = std::min(whole.left, glyph.left);
        whole.right = std::max(whole.right, glyph.right);
    }
    std::u32string actual = characters_in(mark.actual_text);
    page_.replaced_text += printed_unless_same(std::span(glyphs).subspan(mark.first_glyph), actual);
    glyphs.resize(mark.first_glyph);
    const bool ends_with_space = std::exchange(follows_space_, whole.follows_space);
    add_several(whole, std::move(actual));
    follows_space_ |= ends_with_space;
}

/// The edges of a page are where stamps go.
void Typesetter::note_invisible(fz_point place) {
    const auto is_inside = [](float at, float side) { return std::abs(at / side - 0.5F) < 0.42F; };
    if (!is_inside(place.x, page_.box.x1) || !is_inside(place.y, page_.box.y1)) return;
    page_.invisible_box = page_.invisible++ == 0 ? fz_rect{place.x, place.y, place.x, place.y}
                                                 : fz_include_point_in_rect(page_.invisible_box, place);
}

}  // namespace windrow::formats
