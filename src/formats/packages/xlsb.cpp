#include <bit>

#include "base/bytes.h"
#include "base/error.h"
#include "formats/packages/office_markup.h"
#include "formats/packages/workbook.h"
#include "formats/sdk/header_codes.h"

// The record numbers and layouts are those of [MS-XLSB].
namespace windrow::formats {
namespace {

enum Record : uint16_t {
    row_header = 0,
    cell_rk = 2,
    cell_truth = 4,
    cell_real = 5,
    cell_text = 6,
    cell_shared = 7,
    formula_text = 8,
    formula_real = 9,
    formula_truth = 10,
    shared_string = 19,
    pivot_text = 24,
    defined_name = 39,
    number_format = 44,
    cell_style = 47,
    column = 60,
    cell_rich_text = 62,
    workbook_properties = 153,
    sheet = 156,
    header_and_footer = 479,
    hyperlink = 494,
    begin_cell_styles = 617,
    end_cell_styles = 618,
    comment_author = 632,
    comment_text = 637,
};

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

std::string read_rich_string(ByteReader& record) {
    record.take(1);
    return read_string(record);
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
        if ((type >= cell_rk && type <= formula_truth) || type == cell_rich_text)
            return read_cell(type, record);
        switch (type) {
            case row_header: prose_.end_row(); return hide_if((record.take(12).back() & 0x10) != 0);
            case column: return hide_if((record.take(17).back() & 1) != 0);
            case sheet:
                hide_if(record.fixed<uint32_t>() != 0);
                record.take(4);
                read_string(record);
                return prose_.line(read_string(record));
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
            case header_and_footer:
                prose_.end_row();
                record.take(2);
                while (!record.done()) prose_.line(without_header_codes(read_string(record)));
                return;
            case defined_name: {
                constexpr uint8_t built_in = 0x20;
                if ((record.take(9).front() & built_in) != 0) return;
                const std::string name = read_string(record);
                return name.starts_with("_xl") ? void() : prose_.line(name);
            }
            case hyperlink:  // Its tooltip follows its cells, its relationship and its place.
                record.take(16);
                read_string(record);
                read_string(record);
                return prose_.line(read_string(record));
            case pivot_text:
            case comment_author: return prose_.line(read_string(record));
            case comment_text: return prose_.line(read_rich_string(record));
            default: return;
        }
    }

    void read_cell(uint32_t type, ByteReader& record) {
        record.take(4);
        const uint32_t style = record.fixed<uint32_t>() & 0xFFFFFF;
        switch (type) {
            case cell_rk: return workbook_.write_number(rk_value(record.fixed<int32_t>()), style);
            case cell_real:
            case formula_real: return workbook_.write_number(record.fixed<double>(), style);
            case cell_truth:
            case formula_truth: return workbook_.write_text(record.fixed<uint8_t>() != 0 ? "TRUE" : "FALSE");
            case cell_text:
            case formula_text: return workbook_.write_text(read_string(record));
            case cell_rich_text: return workbook_.write_text(read_rich_string(record));
            case cell_shared: return workbook_.write_shared_string(record.fixed<uint32_t>());
            default: return;
        }
    }

    void hide_if(bool is_hidden) {
        if (is_hidden) prose_.flag(flags::hidden);
    }

    Prose& prose_;
    Workbook& workbook_;
    std::string pending_;
    bool in_cell_styles_ = false;
    bool is_damaged_ = false;
};

}  // namespace

void read_binary_workbook_part(Package& package, Part& part, Workbook& workbook) {
    RecordReader reader(package.prose, workbook);
    package.read(part, [&](std::string_view bytes) { reader.feed(bytes); });
    package.prose.end_row();
    if (!reader.is_whole()) package.note({Status::corrupt, part.name + ": its records are damaged"});
}

}  // namespace windrow::formats
