#include "formats/tables/sqlite_carver.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/ascii.h"
#include "base/bytes.h"
#include "extract/charset/charset.h"
#include "extract/identify/file_types.h"
#include "extract/identify/mail_syntax.h"
#include "extract/identify/window.h"
#include "formats/builtin/text/readable_strings.h"
#include "formats/sdk/encoded_files.h"
#include "formats/sdk/text_sink.h"

namespace windrow::formats {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr char index_interior = 2;
constexpr char index_leaf = 10;
constexpr char table_leaf = 13;
/// Freeing a row writes the place of the next free block, and its own size, over its first bytes.
constexpr size_t free_header_size = 4;
/// Types from here on are blobs if even and texts if odd, and state their size.
constexpr uint64_t first_sized_type = 12;
constexpr uint64_t real_type = 7;
constexpr uint64_t too_large = uint64_t{1} << 32;

/// Steps past it. No size here needs all nine bytes, so a longer or cut one gives `too_large`.
uint64_t take_varint(std::string_view bytes, size_t& at) {
    constexpr size_t longest = 9;
    uint64_t number = 0;
    for (size_t size = 1; at < bytes.size(); ++size) {
        const auto byte = static_cast<uint8_t>(bytes[at++]);
        number = std::min(number << 7 | (byte & 0x7F), too_large);
        if (byte < 0x80 || size == longest) return number;
    }
    return too_large;
}

uint64_t size_of_type(uint64_t type) {
    constexpr uint64_t sizes[first_sized_type] = {0, 1, 2, 3, 4, 6, 8, 8, 0, 0, too_large, too_large};
    return type < first_sized_type ? sizes[type] : (type - first_sized_type) / 2;
}

bool is_text_type(uint64_t type) {
    return type > first_sized_type && type % 2 == 1;
}

std::string number_text(uint64_t type, std::string_view bytes) {
    constexpr uint64_t zero_type = 8;
    if (bytes.empty()) return type < zero_type ? "" : std::to_string(type - zero_type);
    const uint64_t bits = number_at(bytes, 0, bytes.size());
    if (type == real_type) return fmt::format("{}", std::bit_cast<double>(bits));
    const size_t unused = 64 - 8 * bytes.size();
    return std::to_string(static_cast<int64_t>(bits << unused) >> unused);
}

/// The size that the header of a free block at `at` states, if that fits; else 0.
size_t free_block_size(std::string_view bytes, size_t at, size_t usable_size) {
    const size_t size = at + free_header_size < bytes.size() ? number_at(bytes, at + 2, 2) : 0;
    return size > free_header_size && size <= bytes.size() - at && number_at(bytes, at, 2) < usable_size
               ? size
               : 0;
}

std::vector<bool> find_free_pages(const Content& database, std::string_view header, uint64_t page_size) {
    std::vector<bool> is_free(database.size() / page_size + 1);
    std::string buffer;
    for (uint64_t trunk = number_at(header, 32, 4); trunk > 0 && trunk < is_free.size() && !is_free[trunk];) {
        is_free[trunk] = true;
        const std::string_view page = database.read((trunk - 1) * page_size, page_size, buffer);
        const uint64_t count = std::min(number_at(page, 4, 4), page_size / 4 - 2);
        for (uint64_t entry = 0; entry < count; ++entry) {
            if (const uint64_t leaf = number_at(page, 8 + 4 * entry, 4); leaf < is_free.size())
                is_free[leaf] = true;
        }
        trunk = number_at(page, 0, 4);
    }
    return is_free;
}

void carve_table_leaf(SqliteCarver& carver, std::string_view page, size_t header) {
    constexpr size_t header_size = 8;
    const size_t gap = header + header_size + 2 * number_at(page, header + 3, 2);
    const size_t stated_start = number_at(page, header + 5, 2);
    const size_t rows_start = stated_start == 0 ? page.size() : stated_start;
    if (gap > rows_start || rows_start > page.size()) return;
    carver.carve(page.substr(gap, rows_start - gap), table_leaf);
    for (size_t passed = rows_start, block = number_at(page, header + 1, 2);
         block >= passed && block < page.size(); block = number_at(page, block, 2)) {
        const size_t size = std::max<size_t>(number_at(page, block + 2, 2), free_header_size);
        carver.carve(page.substr(block, size), table_leaf);
        passed = block + size;
    }
}

}  // namespace

uint64_t number_at(std::string_view bytes, size_t at, size_t size) {
    return load_big_endian(bytes.substr(std::min(at, bytes.size()), size));
}

void SqliteCarver::carve(std::string_view bytes, char page_type) {
    // Each try may read the rest of the page.
    size_t tries_left = 256;
    const bool has_row_id = page_type != index_leaf && page_type != index_interior;
    size_t carved = 0;
    const size_t end = bytes.find_last_not_of('\0') + 1;
    for (size_t at = 0; at < end;) {
        std::optional<Record> record = whole_record_at(bytes, at, has_row_id);
        if (!record && tries_left > 0 && free_block_size(bytes, at, shape_.usable_size) > 0) {
            record = freed_record_at(bytes, at);
            tries_left -= record ? 0 : 1;
        }
        if (!record) {
            ++at;
            continue;
        }
        give_strings(bytes.substr(carved, at - carved));
        give(*record);
        at = carved = record->end;
    }
    give_strings(bytes.substr(carved));
}

std::optional<SqliteCarver::Record> SqliteCarver::whole_record_at(std::string_view bytes, size_t at,
                                                                  bool has_row_id) const {
    const uint64_t size = take_varint(bytes, at);
    if (size < 3 || size == too_large) return std::nullopt;
    if (has_row_id) take_varint(bytes, at);
    const size_t start = at;
    const uint64_t header_size = take_varint(bytes, at);
    if (header_size < 2 || header_size >= size || header_size > bytes.size() - start) return std::nullopt;
    // A table has at most 2,000 columns by default.
    constexpr uint64_t longest_header = 4096;
    uint64_t sum = header_size;
    const size_t types_start = at;
    while (at < start + header_size && sum <= size && header_size <= longest_header)
        sum += size_of_type(take_varint(bytes, at));
    if (sum != size || at != start + header_size) return std::nullopt;

    // The file format says how much of a long row stays in its page.
    const uint64_t usable = shape_.usable_size;
    const uint64_t most = has_row_id ? usable - 35 : (usable - 12) * 64 / 255 - 23;
    const uint64_t least = (usable - 12) * 32 / 255 - 23;
    const uint64_t filling = size <= most ? size : least + (size - least) % (usable - 4);
    const uint64_t local = filling <= most ? filling : least;
    if (local < header_size || local > bytes.size() - start) return std::nullopt;
    Record record{{}, bytes.substr(at, local - header_size), start + local};
    for (size_t type = types_start; type < at;) record.types.push_back(take_varint(bytes, type));
    return has_clean_text(record) ? std::optional(record) : std::nullopt;
}

std::optional<SqliteCarver::Record> SqliteCarver::freed_record_at(std::string_view bytes, size_t at) const {
    // Neighbouring blocks merge. The later one keeps its own header, or else its row's.
    const size_t block_end = at + free_block_size(bytes, at, shape_.usable_size);
    size_t end = at + free_header_size + 1;
    while (end < block_end && end + free_block_size(bytes, end, shape_.usable_size) != block_end &&
           !whole_record_at(bytes.substr(0, block_end), end, true))
        ++end;
    bytes = bytes.substr(0, end);
    // Up to three bytes of sizes and the row's id may be left. If those were short, the first type is lost.
    for (const int left : {0, 1, 2, 3, -1}) {
        for (auto count = shape_.column_counts.rbegin(); count != shape_.column_counts.rend(); ++count) {
            size_t next = at + free_header_size + std::max(left, 0);
            Record record{std::vector<uint64_t>(left < 0 ? 1 : 0), {}, end};
            uint64_t sum = 0;
            while (record.types.size() < *count && next + sum <= end)
                sum += size_of_type(record.types.emplace_back(take_varint(bytes, next)));
            if (next + sum > end || (left >= 0 && next + sum != end)) continue;
            record.values = bytes.substr(next);
            if (const size_t lost = end - next - sum; left < 0 && lost > 0) {
                const bool is_text = lost > 2 && is_clean_text(record.values.substr(0, lost));
                record.types[0] = first_sized_type + 2 * lost + (is_text ? 1 : 0);
            }
            if (has_clean_text(record)) return record;
        }
    }
    return std::nullopt;
}

/// Whether it has a text, and none that is not clean. Other bytes seldom pass both this and the sizes.
bool SqliteCarver::has_clean_text(const Record& record) const {
    bool has_text = false;
    std::string_view rest = record.values;
    for (const uint64_t type : record.types) {
        const std::string_view value = rest.substr(0, size_of_type(type));
        // A long row's last value in the page may end within a character.
        if (value.size() < size_of_type(type)) return true;
        rest.remove_prefix(value.size());
        if (!is_text_type(type) || value.empty()) continue;
        if (!(shape_.charset == "utf-8" ? is_clean_text(value)
                                        : is_clean_text(extract::to_utf8(value, shape_.charset))))
            return false;
        has_text = true;
    }
    return has_text;
}

void SqliteCarver::give(const Record& record) {
    Row row;
    std::string_view rest = record.values;
    for (const uint64_t type : record.types) {
        const std::string_view value = rest.substr(0, size_of_type(type));
        const bool is_whole = value.size() == size_of_type(type);
        rest.remove_prefix(value.size());
        if (type < first_sized_type) {
            row.push_back({is_whole ? number_text(type, value) : "", true});
        } else if (is_text_type(type)) {
            row.push_back({extract::to_utf8(value, shape_.charset)});
        } else {
            has_met_long_blob_ |= !is_whole;
            row.emplace_back();
            give_strings(value);
        }
    }
    take_(row);
}

void SqliteCarver::give_strings(std::string_view bytes) {
    constexpr size_t shortest = 5;
    const size_t start = bytes.find_first_not_of('\0');
    if (start == npos || bytes.size() - start < shortest) return;
    TextSink strings;
    give_readable_strings({Content(bytes), extract::types::unknown}, strings);
    for (std::string_view rest = strings.lines; !rest.empty();)
        take_({{std::string(trim(extract::take_line(rest, '\n')))}});
}

void carve_free_space(const Content& database, std::set<size_t> column_counts,
                      const SqliteCarver::Take& take) {
    constexpr size_t header_size = 100;
    constexpr uint64_t smallest_usable = 480;
    extract::Window window(database);
    const std::string header(window.first({}, header_size));
    const uint64_t page_size = number_at(header, 16, 2) == 1 ? 65536 : number_at(header, 16, 2);
    const uint64_t reserved = number_at(header, 20, 1);
    if (page_size < smallest_usable + reserved) return;
    const uint64_t encoding = number_at(header, 56, 4);
    SqliteCarver carver({page_size - reserved,
                         encoding == 2   ? "utf-16le"
                         : encoding == 3 ? "utf-16be"
                                         : "utf-8",
                         std::move(column_counts)},
                        take);
    const std::vector<bool> is_free = find_free_pages(database, header, page_size);
    for (uint64_t number = 1; number < is_free.size(); ++number) {
        const std::string_view page = window.first({(number - 1) * page_size}, page_size - reserved);
        const size_t start = number == 1 ? header_size : 0;
        if (is_free[number]) {
            carver.carve(page, page[0]);
        } else if (page[start] == table_leaf) {
            carve_table_leaf(carver, page, start);
        }
    }
}

}  // namespace windrow::formats
