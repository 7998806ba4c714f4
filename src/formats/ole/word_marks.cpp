#include "formats/ole/word_marks.h"

#include <array>
#include <cstring>
#include <set>
#include <vector>

namespace windrow::formats::ole {
namespace {

// clang-format off
enum Modifier : uint16_t {
    deleted = 0x0800, inserted = 0x0801, field_data = 0x0806, object = 0x080A, hidden = 0x083C,
    in_table = 0x2416, ends_row = 0x2417, list_level = 0x260A, drop_cap = 0x442C, list = 0x460B,
    style = 0x4A30, font = 0x4A4F, more_in_data = 0x6646, data_offset = 0x6A03, table_definition = 0xD608,
};
// clang-format on

/// 0x81 turns round what the style says, and styles hardly ever set these.
bool is_on(uint32_t operand) {
    return (operand & 1) != 0;
}

void apply_modifier(uint16_t code, uint32_t operand, Marks& marks) {
    switch (code) {
        case deleted: marks.deleted = is_on(operand); break;
        case inserted: marks.inserted = is_on(operand); break;
        case field_data: marks.has_field_data = is_on(operand); break;
        case object: marks.object = is_on(operand); break;
        case hidden: marks.hiding = operand; break;
        case in_table: marks.paragraph.in_table = is_on(operand); break;
        case ends_row: marks.paragraph.ends_row = is_on(operand); break;
        case list_level: marks.paragraph.list_level = operand; break;
        case drop_cap: marks.paragraph.is_drop_cap = (operand & 7) != 0; break;
        case list: marks.paragraph.list = operand; break;
        case style: marks.style = operand; break;
        case font: marks.font = operand; break;
        case data_offset: marks.data_offset = operand; break;
        default: break;
    }
}

uint32_t operand_of(std::string_view bytes) {
    uint32_t operand = 0;
    if (!bytes.empty()) std::memcpy(&operand, bytes.data(), std::min(bytes.size(), sizeof operand));
    return operand;
}

/// Word 6 writes modifiers in the order of their codes, so those past the font's need no size here.
void apply_old_modifiers(std::string_view modifiers, Marks& marks) {
    constexpr uint8_t numbering = 12;
    constexpr size_t label_start = 21;
    // By code, the size of each operand. `n` is for one that starts with its size, and `-` for no modifier.
    constexpr std::string_view sizes =
        "0-2n11111111n11n2222422n11222122222221222222122222110-----------n111n24123n1-n-n2nn0-111111112";
    while (modifiers.size() >= 2) {
        const auto code = at<uint8_t>(modifiers, 0);
        if (code >= sizes.size() || sizes[code] == '-') return;
        const size_t size = sizes[code] == 'n' ? 1 + at<uint8_t>(modifiers, 1) : sizes[code] - '0';
        const std::string_view operand = modifiers.substr(1, size);
        apply_short_modifier(code, operand_of(operand), marks);
        if (code == numbering && operand.size() > label_start)
            marks.paragraph.old_label = operand.substr(label_start, at<uint8_t>(operand, 3));
        modifiers.remove_prefix(1 + operand.size());
    }
}

/// `data` is the data stream, which has the modifiers that are too many for their page.
void apply_new_modifiers(std::string_view modifiers, std::string_view data, Marks& marks) {
    // What makes them so many is a table's layout, which comes last.
    constexpr size_t enough = 256;
    while (modifiers.size() >= 3) {
        const auto code = at<uint16_t>(modifiers, 0);
        // Its size is written in another way, and only a table's modifiers follow it.
        if (code == table_definition) return;
        const std::array<size_t, 8> sizes = {1, 1, 2, 4, 2, 2, size_t{1} + at<uint8_t>(modifiers, 2), 3};
        const std::string_view bytes = modifiers.substr(2, sizes.at(code >> 13));
        const uint32_t operand = operand_of(bytes);
        if (code == more_in_data && uint64_t{operand} + 2 < data.size()) {
            const size_t size = std::min<size_t>(at<uint16_t>(data, operand), enough);
            apply_new_modifiers(data.substr(operand + 2, size), {}, marks);
        }
        apply_modifier(code, operand, marks);
        modifiers.remove_prefix(2 + bytes.size());
    }
}

std::vector<uint32_t> page_numbers(const WordFile& file, WordFile::Table kind) {
    const std::string_view table = file.table(kind);
    if (table.size() < 4) return {};
    const bool is_old = file.is_old();
    const size_t number_size = is_old ? 2 : 4;
    const size_t count = (table.size() - 4) / (4 + number_size);
    std::vector<uint32_t> numbers;
    for (ByteReader reader(from(table, 4 * (count + 1))); reader.rest().size() >= number_size;)
        numbers.push_back(is_old ? reader.fixed<uint16_t>() : reader.fixed<uint32_t>() & 0x3FFFFF);
    if (!is_old || numbers.empty() || file.has(WordFile::fast_saved)) return numbers;
    // Word 6 may list only the first pages. The others follow them.
    const auto stated =
        at<uint16_t>(file.header, kind == WordFile::character_pages ? WordFile::old_character_page_count
                                                                    : WordFile::old_paragraph_page_count);
    while (numbers.size() < stated) numbers.push_back(numbers.back() + 1);
    return numbers;
}

/// `read_format` gets the page from a run's format on.
template <class ReadFormat>
void read_pages(const WordFile& file, WordFile::Table kind, size_t entry_size, MarkMap& map,
                ReadFormat read_format) {
    constexpr uint64_t page_size = 512;
    std::set<uint32_t> seen;
    for (const uint32_t number : page_numbers(file, kind)) {
        if (!seen.insert(number).second) continue;
        const std::string_view page = part(file.document, number * page_size, page_size);
        const size_t runs = at<uint8_t>(page, page_size - 1);
        for (size_t run = 0; run < runs; ++run) {
            const size_t offset = size_t{2} * at<uint8_t>(page, 4 * (runs + 1) + entry_size * run);
            Marks marks;
            if (offset != 0) read_format(page.substr(offset), marks);
            if (marks == Marks{}) continue;
            map[at<uint32_t>(page, 4 * run)] = marks;
            map.try_emplace(at<uint32_t>(page, 4 * run + 4));
        }
    }
}

}  // namespace

void apply_short_modifier(unsigned code, uint32_t operand, Marks& marks) {
    // clang-format off
    constexpr auto codes = std::to_array<std::pair<uint8_t, Modifier>>({
        {24, in_table}, {25, ends_row}, {46, drop_cap}, {65, deleted}, {66, inserted}, {75, object},
        {80, style}, {92, hidden}, {93, font}});
    // clang-format on
    for (const auto& [short_code, modifier] : codes) {
        if (code == short_code) apply_modifier(modifier, operand, marks);
    }
}

void apply_modifiers(std::string_view modifiers, const WordFile& file, Marks& marks) {
    if (file.is_old()) return apply_old_modifiers(modifiers, marks);
    apply_new_modifiers(modifiers, file.data, marks);
}

void read_character_marks(const WordFile& file, MarkMap& map) {
    read_pages(file, WordFile::character_pages, 1, map, [&](std::string_view format, Marks& marks) {
        apply_modifiers(format.substr(1, at<uint8_t>(format, 0)), file, marks);
    });
}

void read_paragraph_marks(const WordFile& file, MarkMap& map) {
    const bool is_old = file.is_old();
    read_pages(
        file, WordFile::paragraph_pages, is_old ? 7 : 13, map, [&](std::string_view format, Marks& marks) {
            const size_t words = at<uint8_t>(format, 0);
            format = is_old || words != 0 ? format.substr(1, 2 * words - (is_old ? 0 : 1))
                                          : from(format, 2).substr(0, size_t{2} * at<uint8_t>(format, 1));
            if (format.size() < 2) return;
            marks.paragraph.style = at<uint16_t>(format, 0);
            apply_modifiers(format.substr(2), file, marks);
        });
}

}  // namespace windrow::formats::ole
