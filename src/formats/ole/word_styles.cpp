#include "formats/ole/word_styles.h"

#include "formats/ole/binary.h"
#include "formats/ole/word_marks.h"

namespace windrow::formats::ole {
namespace {

enum Modifier : uint16_t { hidden = 0x083C, list_level = 0x260A, drop_cap = 0x442C, list_number = 0x460B };

/// Takes a part that has its size before it and is padded to an even one.
std::string_view take_padded(ByteReader& reader) {
    const std::string_view bytes = reader.take(reader.fixed<uint16_t>());
    if (bytes.size() % 2 != 0 && !reader.done()) reader.take(1);
    return bytes;
}

void apply_to_style(std::string_view modifiers, StyleSheet::Style& style) {
    constexpr uint8_t as_in_base = 0x80;
    for_each_modifier(modifiers, [&](uint16_t code, uint32_t operand) {
        if (code == hidden && operand != as_in_base) style.is_hidden = operand != 0;
        if (code == list_level) style.level = operand;
        if (code == list_number) style.list = std::to_string(operand);
    });
}

void read_style(std::string_view definition, size_t fixed_size, StyleSheet::Style& style) {
    enum Kind : uint8_t { paragraph = 1, character };
    const auto kind_and_base = at<uint16_t>(definition, 2);
    const unsigned kind = kind_and_base & 0xF;
    if (kind != paragraph && kind != character) return;
    style.base = std::to_string(kind_and_base >> 4);
    ByteReader reader(from(definition, fixed_size));
    reader.take(uint64_t{2} * reader.fixed<uint16_t>() + 2);  // Its name.
    if (kind == paragraph) {
        const std::string_view number_and_modifiers = take_padded(reader);
        if (number_and_modifiers.size() > 2) apply_to_style(number_and_modifiers.substr(2), style);
    }
    if (!reader.done()) apply_to_style(take_padded(reader), style);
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

}  // namespace

void read_styles(std::string_view table, StyleSheet& sheet) {
    if (table.empty()) return;
    ByteReader reader(table);
    const std::string_view header = take_padded(reader);
    for (unsigned number = 0; number < at<uint16_t>(header, 0); ++number) {
        const std::string_view definition = take_padded(reader);
        if (!definition.empty())
            read_style(definition, at<uint16_t>(header, 2), sheet.define_style(std::to_string(number)));
    }
}

void read_lists(std::string_view lists, std::string_view overrides, StyleSheet& sheet) {
    constexpr uint64_t list_size = 28;
    constexpr uint64_t override_size = 16;
    constexpr uint32_t has_label = 0x20;
    ByteReader reader(lists);
    for (ByteReader heads(reader.take(list_size * reader.fixed<uint16_t>())); !heads.done();) {
        const std::string_view head = heads.take(list_size);
        StyleSheet::List& list = sheet.define_list(shared_name(head));
        const unsigned levels = (at<uint8_t>(head, 26) & 1) != 0 ? 1 : 9;
        for (unsigned level = 0; level < levels; ++level) list.labels[level] = take_label(reader);
    }
    reader = ByteReader(overrides);
    ByteReader heads(reader.take(override_size * reader.fixed<uint32_t>()));
    for (unsigned number = 1; !heads.done(); ++number) {
        const std::string_view head = heads.take(override_size);
        StyleSheet::List& list = sheet.define_list(std::to_string(number));
        list.base = shared_name(head);
        if (reader.done()) continue;
        reader.take(4);
        for (unsigned left = at<uint8_t>(head, 12); left > 0; --left) {
            const auto options = at<uint32_t>(reader.take(8), 4);
            if ((options & has_label) != 0) list.labels[options & 0xF] = take_label(reader);
        }
    }
}

void read_paragraphs(std::string_view document, std::string_view page_table, StyleSheet& sheet,
                     std::set<uint64_t>& drop_cap_ends) {
    constexpr size_t entry_size = 13;
    for_each_run(document, page_table, false, entry_size,
                 [&](uint32_t, uint32_t end, std::string_view format) {
                     if (format.empty()) return;
                     const size_t words = at<uint8_t>(format, 0);
                     format = words != 0 ? format.substr(1, 2 * words - 1)
                                         : from(format, 2).substr(0, size_t{2} * at<uint8_t>(format, 1));
                     if (format.size() < 2) return;
                     sheet.use_style(std::to_string(at<uint16_t>(format, 0)));
                     uint32_t list = 0;
                     uint32_t level = 0;
                     for_each_modifier(format.substr(2), [&](uint16_t code, uint32_t operand) {
                         if (code == list_number) list = operand;
                         if (code == list_level) level = operand;
                         if (code == drop_cap && (operand & 7) != 0) drop_cap_ends.insert(end);
                     });
                     if (list != 0) sheet.use_list(std::to_string(list), level);
                 });
}

}  // namespace windrow::formats::ole
