#include "formats/ole/word_marks.h"

#include <array>
#include <cstring>
#include <set>

#include "formats/ole/binary.h"

namespace windrow::formats::ole {
namespace {

enum ShortCode : uint8_t { short_deleted = 65, short_inserted, short_object = 75, short_hidden = 92 };

/// 0x81 turns round what the style says, and styles hardly ever set these.
bool is_on(unsigned operand) {
    return (operand & 1) != 0;
}

/// Word 6 writes modifiers in the order of their codes, so those past `hidden` need no size here.
void apply_old_modifiers(std::string_view modifiers, Marks& marks) {
    constexpr uint8_t counted = 0xFF;
    constexpr std::array<uint8_t, short_hidden - short_deleted + 1> sizes = {
        1, 1, 1,       counted, 2, 4, 1, 2, 3, counted, 1, 0, 0, 0,
        0, 2, counted, counted, 0, 0, 1, 1, 1, 1,       1, 1, 1, 1};
    while (modifiers.size() >= 2) {
        const auto code = at<uint8_t>(modifiers, 0);
        if (code < short_deleted || code > short_hidden) return;
        const auto operand = at<uint8_t>(modifiers, 1);
        apply_short_modifier(code, operand, marks);
        const size_t size = sizes.at(code - short_deleted);
        modifiers.remove_prefix(std::min(modifiers.size(), 1 + (size == counted ? 1 + operand : size)));
    }
}

}  // namespace

void apply_short_modifier(unsigned code, unsigned operand, Marks& marks) {
    if (code == short_deleted) marks.deleted = is_on(operand);
    if (code == short_inserted) marks.inserted = is_on(operand);
    if (code == short_object) marks.object = is_on(operand);
    if (code == short_hidden) marks.hidden = is_on(operand);
}

void for_each_modifier(std::string_view modifiers, const std::function<void(uint16_t, uint32_t)>& take) {
    // Its size is written in another way, and only a table's modifiers follow it.
    constexpr uint16_t table_definition = 0xD608;
    while (modifiers.size() >= 3) {
        const auto code = at<uint16_t>(modifiers, 0);
        if (code == table_definition) return;
        const std::array<size_t, 8> sizes = {1, 1, 2, 4, 2, 2, size_t{1} + at<uint8_t>(modifiers, 2), 3};
        const std::string_view bytes = modifiers.substr(2, sizes.at(code >> 13));
        uint32_t operand = 0;
        std::memcpy(&operand, bytes.data(), std::min(bytes.size(), sizeof operand));
        take(code, operand);
        modifiers.remove_prefix(2 + bytes.size());
    }
}

void apply_modifiers(std::string_view modifiers, bool is_old, Marks& marks) {
    if (is_old) return apply_old_modifiers(modifiers, marks);
    for_each_modifier(modifiers, [&marks](uint16_t code, uint32_t operand) {
        if (code == 0x0800) marks.deleted = is_on(operand);
        if (code == 0x0801) marks.inserted = is_on(operand);
        if (code == 0x0806) marks.has_field_data = is_on(operand);
        if (code == 0x080A) marks.object = is_on(operand);
        if (code == 0x083C) marks.hidden = is_on(operand);
        if (code == 0x4A30) marks.style = operand;
        if (code == 0x6A03) marks.data_offset = operand;
    });
}

void for_each_run(std::string_view document, std::string_view page_table, bool is_old, size_t entry_size,
                  const std::function<void(uint32_t, uint32_t, std::string_view)>& take) {
    constexpr uint64_t page_size = 512;
    if (page_table.size() < 4) return;
    const size_t number_size = is_old ? 2 : 4;
    const size_t count = (page_table.size() - 4) / (4 + number_size);
    std::set<uint32_t> seen;
    for (ByteReader numbers(from(page_table, 4 * (count + 1))); numbers.rest().size() >= number_size;) {
        const uint32_t number = is_old ? numbers.fixed<uint16_t>() : numbers.fixed<uint32_t>() & 0x3FFFFF;
        if (!seen.insert(number).second) continue;
        const std::string_view page = part(document, number * page_size, page_size);
        const size_t runs = at<uint8_t>(page, page_size - 1);
        for (size_t run = 0; run < runs; ++run) {
            const size_t offset = size_t{2} * at<uint8_t>(page, 4 * (runs + 1) + entry_size * run);
            take(at<uint32_t>(page, 4 * run), at<uint32_t>(page, 4 * run + 4),
                 offset != 0 ? page.substr(offset) : "");
        }
    }
}

void read_marks(std::string_view document, std::string_view page_table, bool is_old, MarkMap& map) {
    for_each_run(document, page_table, is_old, 1, [&](uint32_t begin, uint32_t end, std::string_view format) {
        Marks marks;
        if (!format.empty()) apply_modifiers(format.substr(1, at<uint8_t>(format, 0)), is_old, marks);
        if (marks == Marks{}) return;
        map[begin] = marks;
        map.try_emplace(end);
    });
}

}  // namespace windrow::formats::ole
