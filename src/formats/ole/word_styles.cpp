#include "formats/ole/word_styles.h"

#include <array>

namespace windrow::formats::ole {
namespace {

/// Takes a part that has its size before it and is padded to an even one.
std::string_view take_padded(ByteReader& reader) {
    const std::string_view bytes = reader.take(reader.fixed<uint16_t>());
    if (bytes.size() % 2 != 0 && !reader.done()) reader.take(1);
    return bytes;
}

Marks marks_of_style(std::string_view definition, size_t fixed_size, const WordFile& file) {
    enum Kind : uint8_t { paragraph = 1, character };
    const unsigned kind = at<uint16_t>(definition, 2) & 0xF;
    Marks marks;
    if (kind != paragraph && kind != character) return marks;
    // Its name ends in a zero, and is padded to an even offset.
    const size_t name_size = file.is_old() ? 2 + at<uint8_t>(definition, fixed_size)
                                           : 4 + 2 * at<uint16_t>(definition, fixed_size);
    ByteReader reader(definition.substr(std::min((fixed_size + name_size + 1) / 2 * 2, definition.size())));
    if (kind == paragraph && !reader.done()) {
        const std::string_view number_and_modifiers = take_padded(reader);
        if (number_and_modifiers.size() > 2) apply_modifiers(number_and_modifiers.substr(2), file, marks);
    }
    if (!reader.done()) apply_modifiers(take_padded(reader), file, marks);
    return marks;
}

std::string take_label(ByteReader& levels) {
    constexpr uint8_t bullet = 23;
    const std::string_view level = levels.take(28);
    levels.take(at<uint8_t>(level, 24) + at<uint8_t>(level, 25));
    std::string label = from_utf16(levels.take(uint64_t{2} * levels.fixed<uint16_t>()));
    // The first few characters stand for the numbers of the levels.
    std::ranges::replace_if(
        label, [](unsigned char c) { return c < ' '; }, ' ');
    return at<uint8_t>(level, 4) == bullet ? "" : label;
}

std::string shared_name(std::string_view list_or_override) {
    return "shared " + std::to_string(at<uint32_t>(list_or_override, 0));
}

/// Windows 3 had a font for each script, and only its name tells which.
unsigned code_page_of_name(std::string_view name) {
    constexpr auto endings = std::to_array<std::pair<std::string_view, unsigned>>(
        {{" ce", 1250}, {" cyr", 1251}, {" greek", 1253}, {" tur", 1254}, {" baltic", 1257}});
    const std::string lower = to_lower(name);
    for (const auto& [ending, code_page] : endings) {
        if (lower.ends_with(ending)) return code_page;
    }
    return 0;
}

}  // namespace

void WordStyles::read_styles(const WordFile& file) {
    ByteReader reader(file.table(WordFile::styles));
    if (reader.done()) return;
    const std::string_view header = take_padded(reader);
    while (styles_.size() < at<uint16_t>(header, 0)) {
        const std::string_view definition = take_padded(reader);
        const std::string name = std::to_string(styles_.size());
        Style& style = styles_.emplace_back();
        if (definition.empty()) continue;
        style.base = at<uint16_t>(definition, 2) >> 4;
        style.marks = marks_of_style(definition, at<uint16_t>(header, 2), file);
        StyleSheet::Style& listed = sheet_.define_style(name);
        listed.base = std::to_string(style.base);
        listed.level = style.marks.paragraph.list_level;
        if (style.marks.paragraph.list) listed.list = std::to_string(*style.marks.paragraph.list);
    }
}

void WordStyles::read_lists(const WordFile& file) {
    constexpr uint64_t list_size = 28;
    constexpr uint64_t override_size = 16;
    constexpr uint32_t has_label = 0x20;
    // The levels of the lists lie past the table's stated size.
    ByteReader reader(file.from_table(WordFile::lists));
    if (reader.done()) return;
    for (ByteReader heads(reader.take(list_size * reader.fixed<uint16_t>())); !heads.done();) {
        const std::string_view head = heads.take(list_size);
        StyleSheet::List& list = sheet_.define_list(shared_name(head));
        const unsigned levels = (at<uint8_t>(head, 26) & 1) != 0 ? 1 : 9;
        for (unsigned level = 0; level < levels; ++level) list.labels[level] = take_label(reader);
    }
    reader = ByteReader(file.table(WordFile::list_overrides));
    ByteReader heads(reader.take(override_size * reader.fixed<uint32_t>()));
    for (unsigned number = 1; !heads.done(); ++number) {
        const std::string_view head = heads.take(override_size);
        StyleSheet::List& list = sheet_.define_list(std::to_string(number));
        list.base = shared_name(head);
        if (reader.done()) continue;
        reader.take(4);
        for (unsigned left = at<uint8_t>(head, 12); left > 0; --left) {
            const auto options = at<uint32_t>(reader.take(8), 4);
            if ((options & has_label) != 0) list.labels[options & 0xF] = take_label(reader);
        }
    }
}

void WordStyles::read_old_fonts(const WordFile& file) {
    if (!file.is_old() || file.table(WordFile::fonts).empty()) return;
    for (ByteReader reader(from(file.table(WordFile::fonts), 2)); !reader.done();) {
        const std::string_view font = reader.take(reader.fixed<uint8_t>());
        const unsigned stated = code_page_of_font(at<uint8_t>(font, 3));
        font_code_pages_.push_back(stated != 0 ? stated : code_page_of_name(before_zero(from(font, 5))));
    }
}

template <class Fits>
const Marks* WordStyles::nearest(uint16_t number, Fits fits) const {
    constexpr int most_bases = 32;
    for (int bases = 0; bases < most_bases && number < styles_.size(); ++bases) {
        if (fits(styles_[number].marks)) return &styles_[number].marks;
        number = styles_[number].base;
    }
    return nullptr;
}

bool WordStyles::is_hidden(const Marks& run) const {
    if (run.hiding < Marks::as_style) return run.hiding != Marks::shown;
    const auto hides = [&](uint16_t number) {
        const Marks* style =
            nearest(number, [](const Marks& marks) { return marks.hiding != Marks::as_style; });
        return style != nullptr && style->hiding != Marks::shown;
    };
    return (hides(run.paragraph.style) || (run.style != 0 && hides(run.style))) !=
           (run.hiding == Marks::unlike_style);
}

std::optional<unsigned> WordStyles::code_page(const Marks& run) const {
    if (font_code_pages_.empty()) return std::nullopt;
    const auto has_font = [](const Marks& marks) { return marks.font.has_value(); };
    const Marks* source = run.font ? &run : run.style != 0 ? nearest(run.style, has_font) : nullptr;
    if (source == nullptr) source = nearest(run.paragraph.style, has_font);
    const size_t font = source != nullptr ? source->font.value_or(0) : 0;
    if (font >= font_code_pages_.size() || font_code_pages_[font] == 0) return std::nullopt;
    return font_code_pages_[font];
}

std::string_view WordStyles::old_label(const ParagraphMarks& paragraph) const {
    if (!paragraph.old_label.empty()) return paragraph.old_label;
    const Marks* style =
        nearest(paragraph.style, [](const Marks& marks) { return !marks.paragraph.old_label.empty(); });
    return style != nullptr ? style->paragraph.old_label : "";
}

void WordStyles::use(const ParagraphMarks& paragraph) {
    sheet_.use_style(std::to_string(paragraph.style));
    if (paragraph.list.value_or(0) != 0)
        sheet_.use_list(std::to_string(paragraph.list.value_or(0)), paragraph.list_level.value_or(0));
}

}  // namespace windrow::formats::ole
