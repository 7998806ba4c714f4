#include <algorithm>
#include <array>
#include <bit>

#include "base/bytes.h"
#include "base/error.h"
#include "formats/packages/formulas.h"
#include "formats/packages/workbook.h"
#include "formats/sdk/header_codes.h"

// The record numbers and layouts are those of [MS-XLSB].
namespace windrow::formats {
namespace {

enum Record : uint16_t {
    row_header = 0,
    cell_blank = 1,
    cell_rk = 2,
    cell_error = 3,
    cell_truth = 4,
    cell_real = 5,
    cell_text = 6,
    cell_shared = 7,
    formula_text = 8,
    formula_real = 9,
    formula_truth = 10,
    formula_error = 11,
    // A short cell has no column: it follows the last. They come in the order of the full ones.
    short_blank = 12,
    short_shared = 18,
    shared_string = 19,
    pivot_number = 21,
    defined_name = 39,
    number_format = 44,
    cell_style = 47,
    column = 60,
    short_rich_text = 61,
    cell_rich_text = 62,
    validation = 64,
    workbook_properties = 153,
    sheet = 156,
    pivot_items = 191,
    linked_sheet_names = 359,
    linked_book = 360,
    linked_real = 368,
    array_formula = 426,
    shared_formula = 427,
    header_and_footer = 479,
    hyperlink = 494,
    linked_name_real = 580,
    begin_cell_styles = 617,
    end_cell_styles = 618,
    comment_text = 637,
};

/// A record that has up to `count` strings after `offset` bytes, and no other text.
struct StringRecord {
    uint16_t type;
    uint8_t offset;
    uint8_t count;
};

constexpr auto string_records = std::to_array<StringRecord>({
    {24, 0, 1},    // BrtPCDIString: an item of a pivot cache.
    {31, 0, 1},    // BrtPCDIAString
    {183, 20, 1},  // BrtBeginPCDField
    {201, 23, 5},  // BrtBeginExtConnection: its files, description and name.
    {203, 5, 3},   // BrtBeginECDbProps: its connection string and commands.
    {261, 5, 3},   // BrtBeginECWebProps
    {343, 64, 3},  // BrtBeginList: a table's names and comment.
    {371, 4, 1},   // BrtExternCellString: a value kept from a linked workbook.
    {447, 10, 1},  // BrtBeginQSI: a query table.
    {502, 10, 3},  // BrtBeginSct: a scenario.
    {504, 18, 1},  // BrtSlc: one of its values.
    {538, 12, 1},  // BrtBeginECTxtWiz: an imported text file.
    {577, 0, 1},   // BrtSupNameStart: a linked name or DDE item.
    {582, 0, 1},   // BrtSupNameSt: its value.
    {632, 0, 1},   // BrtCommentAuthor
    {681, 0, 1},   // BrtDValList: the values that a validation allows.
    {2071, 0, 1},  // BrtAbsPath15: the folder in which it was saved.
});

std::string read_string(ByteReader& record) {
    const auto length = record.fixed<uint32_t>();
    if (length == UINT32_MAX) return {};
    const std::string_view units = record.take(uint64_t{length} * 2);
    std::string ascii;
    for (size_t at = 0; at < units.size(); at += 2) {
        if (load<uint16_t>(&units[at]) >= 0x80) return extract::to_utf8(units, "UTF-16LE");
        ascii += units[at];
    }
    return ascii;
}

std::string_view error_text(uint8_t code) {
    switch (code) {
        case 0x00: return "#NULL!";
        case 0x07: return "#DIV/0!";
        case 0x0F: return "#VALUE!";
        case 0x17: return "#REF!";
        case 0x1D: return "#NAME?";
        case 0x24: return "#NUM!";
        default: return "#N/A";
    }
}

/// Thirty bits of an integer or of a double, perhaps in hundredths.
double rk_value(int32_t rk) {
    const double value =
        (rk & 2) != 0 ? rk >> 2 : std::bit_cast<double>(static_cast<uint64_t>(rk & ~3) << 32);
    return (rk & 1) != 0 ? value / 100 : value;
}

/// Seven bits a byte, in at most `most` bytes. None if the bytes end first.
std::optional<uint32_t> take_number(std::string_view& bytes, size_t most) {
    uint32_t number = 0;
    for (size_t at = 0; at < bytes.size(); ++at) {
        number |= (bytes[at] & 0x7FU) << (7 * at);
        if ((bytes[at] & 0x80) != 0 && at + 1 < most) continue;
        bytes.remove_prefix(at + 1);
        return number;
    }
    return std::nullopt;
}

class RecordReader {
  public:
    RecordReader(Prose& prose, Workbook& workbook) : prose_(prose), workbook_(workbook) {}

    void feed(std::string_view bytes) {
        pending_ += bytes;
        std::string_view rest = pending_;
        while (true) {
            std::string_view next = rest;
            const std::optional<uint32_t> type = take_number(next, 2);
            const std::optional<uint32_t> size = take_number(next, 4);
            if (!type || !size || *size > next.size()) break;
            try {
                read_record(*type, ByteReader(next.substr(0, *size)));
            } catch (const DamageError&) {
                is_damaged_ = true;
            }
            rest = next.substr(*size);
        }
        pending_.erase(0, pending_.size() - rest.size());
    }

    bool is_whole() const { return pending_.empty() && !is_damaged_; }

  private:
    void read_record(uint32_t type, ByteReader record) {
        if (type >= cell_blank && type <= short_shared) return read_cell(type, record);
        switch (type) {
            case short_rich_text:
            case cell_rich_text: return read_cell(type, record);
            case row_header: {
                const auto row = record.fixed<uint32_t>();
                workbook_.at = {row, 0, (record.take(8).back() & 0x10) != 0};
                if (workbook_.at.is_in_hidden_row) prose_.flag(flags::hidden);
                next_column_ = 0;
                return;
            }
            case column: {
                const auto first = record.fixed<uint32_t>();
                const auto last = record.fixed<uint32_t>();
                if ((record.take(9).back() & 1) != 0) prose_.hide_columns(first, last);
                return;
            }
            case sheet: {
                const bool is_hidden = record.fixed<uint32_t>() != 0;
                record.take(4);
                std::string relationship = read_string(record);
                return workbook_.sheets.push_back({read_string(record), std::move(relationship), is_hidden});
            }
            case shared_string: return workbook_.add_string(read_rich_string(record));
            case number_format: {
                const auto id = record.fixed<uint16_t>();
                return workbook_.add_format(id, read_string(record));
            }
            case begin_cell_styles:
            case end_cell_styles: in_cell_styles_ = type == begin_cell_styles; return;
            case cell_style:
                if (in_cell_styles_) workbook_.add_style(record.fixed<uint32_t>() >> 16);
                return;
            case workbook_properties:
                workbook_.counts_from_1904 = (record.fixed<uint32_t>() & 1) != 0;
                return;
            default: return read_other_text(type, record);
        }
    }

    void read_other_text(uint32_t type, ByteReader& record) {
        switch (type) {
            case header_and_footer:
                record.take(2);
                while (!record.done()) prose_.line(without_header_codes(read_string(record)));
                return;
            case defined_name: return read_name(record);
            case hyperlink:  // Its tooltip follows its cells, its relationship and its place.
                record.take(16);
                read_string(record);
                read_string(record);
                return prose_.line(read_string(record));
            case comment_text: return prose_.line(read_rich_string(record));
            case validation:
                record.take(4);
                record.take(uint64_t{record.fixed<uint32_t>()} * 16);
                write_strings(record, 4);
                return write_formula_strings(record, prose_);
            case array_formula:
            case shared_formula:
                record.take(type == array_formula ? 17 : 16);
                return write_formula_strings(record, prose_);
            case linked_book:  // The path of a workbook or an object is in a relationship.
                if (constexpr uint16_t dde = 1; record.fixed<uint16_t>() == dde) write_strings(record, 2);
                return;
            case linked_sheet_names: return write_strings(record, record.fixed<uint32_t>());
            case linked_real: record.take(4); [[fallthrough]];
            case linked_name_real:
            case pivot_number: return prose_.line(format_number(record.fixed<double>()));
            case pivot_items: return read_pivot_items(record);
            default: break;
        }
        const auto found = std::ranges::find(string_records, type, &StringRecord::type);
        if (found == string_records.end()) return;
        record.take(found->offset);
        write_strings(record, found->count);
    }

    void read_name(ByteReader& record) {
        constexpr uint8_t built_in = 0x20;
        if ((record.take(9).front() & built_in) != 0) return;
        const std::string name = read_string(record);
        if (name.starts_with("_xl")) return;
        prose_.line(name);
        if (!record.done()) write_formula_strings(record, prose_);
        write_strings(record, 1);  // Its comment.
    }

    void read_pivot_items(ByteReader& record) {
        enum Kind : uint16_t { numbers = 1, strings = 2 };
        const auto kind = record.fixed<uint16_t>();
        auto count = record.fixed<uint32_t>();
        if (kind == strings) write_strings(record, count);
        for (; kind == numbers && count > 0; --count) prose_.line(format_number(record.fixed<double>()));
    }

    void write_strings(ByteReader& record, size_t most) {
        for (; most > 0 && !record.done(); --most) prose_.line(read_string(record));
    }

    std::string read_rich_string(ByteReader& record) {
        constexpr uint8_t has_runs = 1;
        constexpr uint8_t has_furigana = 2;
        const auto parts = record.fixed<uint8_t>();
        std::string text = read_string(record);
        if ((parts & has_furigana) == 0) return text;
        if ((parts & has_runs) != 0) record.take(uint64_t{record.fixed<uint32_t>()} * 4);
        prose_.postscript(read_string(record));
        return text;
    }

    void read_cell(uint32_t type, ByteReader& record) {
        const bool is_short = type >= short_blank && type != cell_rich_text;
        if (is_short)
            type = type == short_rich_text ? uint32_t{cell_rich_text} : type - short_blank + cell_blank;
        workbook_.at.column = is_short ? next_column_ : record.fixed<uint32_t>();
        next_column_ = workbook_.at.column + 1;
        const uint32_t style = record.fixed<uint32_t>() & 0xFFFFFF;
        write_value(type, style, record);
        if (type < formula_text || type > formula_error) return;
        record.take(2);
        write_formula_strings(record, prose_);
    }

    void write_value(uint32_t type, uint32_t style, ByteReader& record) {
        const auto write_number = [&](double value) {
            workbook_.write_text(workbook_.number_text(value, style));
        };
        switch (type) {
            case cell_rk: return write_number(rk_value(record.fixed<int32_t>()));
            case cell_real:
            case formula_real: return write_number(record.fixed<double>());
            case cell_truth:
            case formula_truth: return workbook_.write_text(record.fixed<uint8_t>() != 0 ? "TRUE" : "FALSE");
            case cell_error:
            case formula_error: return workbook_.write_text(error_text(record.fixed<uint8_t>()));
            case cell_text:
            case formula_text: return workbook_.write_text(read_string(record));
            case cell_rich_text: return workbook_.write_text(read_rich_string(record));
            case cell_shared: return workbook_.write_shared_string(record.fixed<uint32_t>());
            default: return;
        }
    }

    Prose& prose_;
    Workbook& workbook_;
    std::string pending_;
    uint64_t next_column_ = 0;
    bool in_cell_styles_ = false;
    bool is_damaged_ = false;
};

}  // namespace

void read_binary_workbook_part(Package& package, Part& part, Workbook& workbook) {
    RecordReader reader(package.prose, workbook);
    package.read(part, [&](std::string_view bytes) { reader.feed(bytes); });
    package.prose.end_sheet();
    if (!reader.is_whole()) package.note({Status::corrupt, part.name + ": its records are damaged"});
}

}  // namespace windrow::formats
