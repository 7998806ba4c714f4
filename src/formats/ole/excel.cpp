// Excel 97 and later (BIFF8), as in [MS-XLS], and the versions back to Excel 2, whose records differ little.
#include <map>

#include "extract/charset/charset.h"
#include "formats/ole/biff.h"
#include "formats/ole/binary.h"
#include "formats/ole/crypto.h"
#include "formats/ole/drawing.h"
#include "formats/ole/excel_text.h"
#include "formats/ole/formats.h"
#include "formats/sdk/header_codes.h"
#include "formats/sdk/numbers.h"
#include "model/parse_settings.h"

namespace windrow::formats::ole {
namespace {

/// A digit in a name is the one version that has that record.
// clang-format off
enum Record : uint16_t {
    integer_2 = 0x02, number_2 = 0x03, label_2 = 0x04, formula = 0x06, result_2 = 0x07, begin_2 = 0x09,
    end = 0x0A, header = 0x14, footer = 0x15, defined_name = 0x18, note = 0x1C, format_3 = 0x1E,
    date_mode = 0x22, file_password = 0x2F, code_page = 0x42, object = 0x5D, column_info = 0x7D,
    sheet = 0x85, packed_numbers = 0xBD, rich_label = 0xD6, cell_format = 0xE0, drawing_group = 0xEB,
    drawing = 0xEC, shared_strings = 0xFC, shared_label = 0xFD, cell_change = 0x13B, text_object = 0x1B6,
    hyperlink = 0x1B8, validation = 0x1BE, number = 0x203, label = 0x204, truth = 0x205, formula_3 = 0x206,
    result = 0x207, row = 0x208, begin_3 = 0x209, cell_format_3 = 0x243, packed_number = 0x27E,
    formula_4 = 0x406, begin_4 = 0x409, format = 0x41E, cell_format_4 = 0x443, tooltip = 0x800,
    begin = 0x809, more_headers = 0x89C, chart_text = 0x100D,
};
// clang-format on

/// Excel has a few numbers of its own.
unsigned windows_code_page(unsigned stated) {
    if (stated == 0x8000) return 10000;
    if (stated == 0x8001 || stated == 367) return 1252;
    return stated == 1200 ? 0 : stated;
}

/// Excel's packing of a number into 30 bits.
double unpack_number(uint32_t packed) {
    const double value = (packed & 2) != 0 ? static_cast<int32_t>(packed) >> 2
                                           : std::bit_cast<double>(uint64_t{packed & ~3U} << 32);
    return (packed & 1) != 0 ? value / 100 : value;
}

class ExcelReader {
  public:
    ExcelReader(std::string_view stream, Findings& findings) : in_(stream), findings_(findings) {}

    void read() {
        if (!in_.next() || (in_.type() & 0xFF) != begin_2)
            throw Trouble(Status::corrupt, "it does not start as a workbook");
        set_version();
        // Only a new sheet may follow a finished one; anything else there is padding.
        int64_t depth = 1;
        while (in_.next()) {
            const uint16_t type = in_.type();
            if (type == begin || type == begin_4 || type == begin_3 || type == begin_2) {
                if (depth++ == 0) begin_sheet();
            } else if (depth > 0 && type == end) {
                --depth;
            } else if (depth > 0) {
                findings_.attempt([&] { read_record(); });
            }
        }
        if (depth > 0 || sheets_begun_ < sheet_names_.size())
            findings_.note({Status::corrupt, "it is cut short"});
        while (sheets_begun_ < sheet_names_.size()) begin_sheet();
        // Whatever became of their cells, these are in the file.
        for (const SharedString& shared : strings_) {
            if (!shared.is_used) findings_.line(shared.text);
        }
    }

    void read_revisions(std::string_view stream) {
        for (in_ = BiffReader(stream); in_.next();) {
            if (in_.type() != cell_change) continue;
            findings_.flag(flags::revisions);
            findings_.attempt([&] { read_old_value(); });
        }
    }

    std::string take_drawings() { return std::move(drawing_group_); }

  private:
    struct SharedString {
        std::string text;
        bool is_used = false;
    };

    void set_version() {
        const auto stated = at<uint16_t>(in_.data(), 0);
        is_graph_ = stated == 0x0680;
        if (in_.type() != begin) {
            version_ = 2 + (in_.type() >> 9);
        } else {
            version_ = stated >= 0x0600 || (stated == 0 && in_.data().size() >= 16) ? 8 : 5;
        }
    }

    void begin_sheet() {
        if (sheets_begun_ < sheet_names_.size()) line(sheet_names_[sheets_begun_++]);
    }

    void line(std::string_view text) {
        if (std::exchange(row_, std::nullopt)) findings_.text("\n");
        findings_.line(text);
    }

    std::string characters(size_t length) {
        return version_ == 8 ? in_.unicode(length) : extract::from_code_page(in_.bytes(length), code_page_);
    }
    std::string short_string() { return characters(in_.number(1)); }
    std::string long_string() { return characters(in_.number(2)); }
    /// Where Excel 97 widened the length.
    std::string widened_string() { return version_ == 8 ? long_string() : short_string(); }

    void read_record() {
        const std::string_view data = in_.data();
        switch (in_.type()) {
            case code_page: code_page_ = windows_code_page(at<uint16_t>(data, 0)); break;
            case date_mode: counts_from_1904_ = at<uint16_t>(data, 0) != 0; break;
            case format:
            case format_3: {
                const uint64_t id = in_.type() == format ? in_.number(2) : 0;
                const uint64_t index = version_ >= 5 ? id : formats_.size();
                formats_[index] = NumberStyle::from_code(widened_string());
                break;
            }
            case cell_format: cell_formats_.push_back(at<uint16_t>(data, 2)); break;
            case cell_format_3:
            case cell_format_4: cell_formats_.push_back(at<uint8_t>(data, 1)); break;
            case sheet:
                if (version_ < 5 || is_graph_) break;
                if ((at<uint8_t>(data, 4) & 3) != 0) findings_.flag(flags::hidden);
                in_.skip(6);
                sheet_names_.push_back(short_string());
                break;
            case row:
                if (data.size() > 12 && (data[12] & 0x20) != 0) findings_.flag(flags::hidden);
                break;
            case column_info:
                if (data.size() > 8 && (data[8] & 1) != 0) findings_.flag(flags::hidden);
                break;
            case shared_strings:
                in_.skip(4);
                for (uint64_t left = in_.number(4); left > 0 && !in_.done(); --left)
                    strings_.push_back({long_string()});
                break;
            case drawing_group:
                do drawing_group_ += in_.data();
                while (in_.next_part());
                break;
            default: read_cell_or_text();
        }
    }

    void read_cell_or_text() {
        switch (in_.type()) {
            case shared_label: {
                begin_cell();
                const uint64_t index = in_.number(4);
                if (index >= strings_.size()) throw Trouble(Status::corrupt, "the text of a cell is missing");
                strings_[index].is_used = true;
                return findings_.text(strings_[index].text);
            }
            case label:
            case label_2:
            case rich_label: begin_cell(); [[fallthrough]];
            case result:
            case result_2: return findings_.text(has_old_cells() ? short_string() : long_string());
            case integer_2:
            case number_2:
            case number:
            case packed_number: return read_number(begin_cell());
            case truth:  // Greater values are errors.
                begin_cell();
                if (const uint64_t value = in_.number(2); value <= 1)
                    findings_.text(value == 1 ? "TRUE" : "FALSE");
                return;
            case packed_numbers:
                for (size_t offset = 4; offset + 6 <= in_.data().size(); offset += 6) {
                    move_to_cell();
                    cell_number(unpack_number(at<uint32_t>(in_.data(), offset + 2)),
                                at<uint16_t>(in_.data(), offset));
                }
                return;
            case formula:
            case formula_3:
            case formula_4: {
                const uint64_t cell_format_index = begin_cell();
                // Anything but a number has this mark, and text comes in a record of its own.
                if (const uint64_t bits = in_.number(8); bits >> 48 != 0xFFFF)
                    cell_number(std::bit_cast<double>(bits), cell_format_index);
                return;
            }
            default: read_text();
        }
    }

    void read_text() {
        const std::string_view data = in_.data();
        switch (in_.type()) {
            case header:
            case footer:
                if (!data.empty()) line(without_header_codes(widened_string()));
                return;
            case more_headers:  // For even pages and the first.
                for (in_.skip(38); !in_.done();) line(without_header_codes(long_string()));
                return;
            case note:  // Since Excel 97 only its author is here.
                in_.skip(version_ == 8 ? 8 : 6);
                return line(version_ == 8 ? long_string()
                                          : extract::from_code_page(from(data, 6), code_page_));
            case text_object:
                if (const size_t length = at<uint16_t>(data, 10); length > 0 && in_.next_part())
                    line(in_.unicode(length));
                return;
            case object:
                if (version_ < 8) read_old_text_box(data);
                return;
            case chart_text: in_.skip(2); return line(short_string());
            case validation: return line(validation_text(in_));
            case defined_name:
                if (version_ >= 5) read_name(data);
                return;
            case tooltip: return line(from_utf16(data.substr(std::min<size_t>(data.size(), 10))));
            case hyperlink: return line(hyperlink_text(data));
            case drawing: return read_shape_text(data, findings_);
            default: return;
        }
    }

    void read_name(std::string_view data) {
        constexpr uint16_t built_in = 0x20;
        if (is_graph_ || data.size() <= 14 || (at<uint16_t>(data, 0) & built_in) != 0) return;
        in_.skip(14);
        if (const std::string name = characters(at<uint8_t>(data, 3)); !name.starts_with("_xl")) line(name);
    }

    void read_old_text_box(std::string_view data) {
        constexpr uint16_t text_box = 6;
        constexpr uint16_t button = 7;
        if (const auto kind = at<uint16_t>(data, 4); kind != text_box && kind != button) return;
        size_t offset = 70;
        if (version_ == 5 && at<uint16_t>(data, 30) > 0) offset += 1 + at<uint8_t>(data, offset);
        offset += offset % 2 + at<uint16_t>(data, 26);
        in_.skip(offset + (version_ < 5 ? offset % 2 : 0));
        line(characters(at<uint16_t>(data, 44)));
    }

    void read_old_value() {
        enum Kind : uint8_t { packed = 1, real, text };
        const auto kinds = at<uint16_t>(in_.data(), 14);
        const unsigned formats = kinds >> 8;
        if (formats != 0 && formats != 0x11 && formats != 0x13) return;
        in_.skip(28 + (formats == 0x11 ? 16 : formats == 0x13 ? 8 : 0));
        switch ((kinds >> 3) & 7) {
            case packed: return line(format_number(unpack_number(in_.number(4))));
            case real: return line(format_number(std::bit_cast<double>(in_.number(8))));
            case text: return line(long_string());
            default: return;
        }
    }

    /// The data sheet of Microsoft Graph kept the cells of Excel 2.
    bool has_old_cells() const { return version_ == 2 || is_graph_; }

    void move_to_cell() {
        const auto cell_row = at<uint16_t>(in_.data(), 0);
        if (row_) findings_.text(*row_ == cell_row ? "\t" : "\n");
        row_ = cell_row;
    }

    /// Returns the index of the cell's format.
    uint64_t begin_cell() {
        move_to_cell();
        in_.skip(4);
        return in_.number(has_old_cells() ? 3 : 2);
    }

    void read_number(uint64_t format_index) {
        if (in_.type() == integer_2) return cell_number(static_cast<double>(in_.number(2)), format_index);
        if (in_.type() == packed_number) return cell_number(unpack_number(in_.number(4)), format_index);
        cell_number(std::bit_cast<double>(in_.number(8)), format_index);
    }

    void cell_number(double value, uint64_t format_index) {
        if (format_index >= cell_formats_.size()) return findings_.text(format_number(value));
        const uint16_t id = cell_formats_[format_index];
        const auto found = formats_.find(id);
        const NumberStyle& style = found != formats_.end() ? found->second : NumberStyle::built_in(id);
        findings_.text(format_number(value, style, counts_from_1904_));
    }

    BiffReader in_;
    Findings& findings_;
    int version_ = 8;
    bool is_graph_ = false;
    bool counts_from_1904_ = false;
    unsigned code_page_ = 0;
    std::map<uint64_t, NumberStyle> formats_;
    std::vector<uint16_t> cell_formats_;
    std::vector<SharedString> strings_;
    std::vector<std::string> sheet_names_;
    size_t sheets_begun_ = 0;
    /// The row whose line is open.
    std::optional<uint16_t> row_;
    std::string drawing_group_;
};

/// None if the stream is not encrypted.
std::optional<Rc4Key> find_key(std::string_view stream, const ParseSettings& settings) {
    for (BiffReader reader(stream); reader.next() && reader.type() != end;) {
        if (reader.type() != file_password) continue;
        if (reader.data().size() <= 6) throw_unknown_cipher();  // The XOR of Excel 95.
        return Rc4Key(from(reader.data(), 2), settings);
    }
    return std::nullopt;
}

void read_workbook(std::string stream, std::string revisions, const Input& input, Findings& findings) {
    if (const auto key = find_key(stream, *input.settings)) {
        decrypt_biff(stream, *key);
        decrypt_biff(revisions, *key);
    }
    ExcelReader reader(stream, findings);
    reader.read();
    reader.read_revisions(revisions);
    give_pictures(reader.take_drawings(), findings);
}

}  // namespace

void read_excel(const Storage& root, const Input& input, Findings& findings) {
    std::string stream = findings.salvage(root, root.has("Workbook") ? "Workbook" : "Book");
    std::string revisions = findings.salvage(root, "Revision Log");
    findings.attempt([&] { read_workbook(std::move(stream), std::move(revisions), input, findings); });
    give_objects(root, "MBD", findings);
}

void read_bare_excel(std::string_view bytes, const Input& input, Findings& findings) {
    read_workbook(std::string(bytes), {}, input, findings);
}

}  // namespace windrow::formats::ole
