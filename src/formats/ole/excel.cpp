// Excel 97 and later (BIFF8), as in [MS-XLS], and the versions back to Excel 2, whose records differ little.
#include <bitset>
#include <map>

#include "formats/ole/biff.h"
#include "formats/ole/biff_cipher.h"
#include "formats/ole/binary.h"
#include "formats/ole/excel_links.h"
#include "formats/ole/excel_text.h"
#include "formats/ole/formats.h"
#include "formats/ole/forms.h"
#include "formats/ole/loose_text.h"
#include "formats/ole/pictures.h"
#include "formats/sdk/numbers.h"
#include "formats/sdk/sheet_text.h"

namespace windrow::formats::ole {
namespace {

/// A digit in a name is the one version that has that record.
// clang-format off
enum Record : uint16_t {
    integer_2 = 0x02, number_2 = 0x03, label_2 = 0x04, truth_2 = 0x05, formula = 0x06, result_2 = 0x07,
    end = 0x0A, format_3 = 0x1E, date_mode = 0x22, font = 0x31, code_page = 0x42, column_info = 0x7D,
    sheet = 0x85, sheet_4 = 0x8F, packed_numbers = 0xBD, rich_label = 0xD6, cell_format = 0xE0,
    drawing_group = 0xEB, shared_strings = 0xFC, shared_label = 0xFD, cell_change = 0x13B, number = 0x203,
    label = 0x204, truth = 0x205, formula_3 = 0x206, result = 0x207, row = 0x208, cell_format_3 = 0x243,
    packed_number = 0x27E, formula_4 = 0x406, format = 0x41E, cell_format_4 = 0x443, header_picture = 0x866,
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
    ExcelReader(std::string_view stream, Findings& findings)
        : in_(stream), findings_(findings), side_text_(findings) {}

    void read() {
        if (!in_.next() || !begins_part(in_.type()))
            throw Trouble(Status::corrupt, "it does not start as a workbook");
        in_.take_version();
        // Only a new sheet may follow a finished one; anything else there is padding.
        while (in_.next()) {
            if (begins_part(in_.type())) {
                if (depth_++ == 0) begin_next_sheet();
            } else if (depth_ > 0 && in_.type() == end) {
                --depth_;
            } else if (depth_ > 0) {
                findings_.attempt([&] { read_record(); });
            }
        }
        if (depth_ > 0 || !sheets_.empty()) findings_.note({Status::corrupt, "it is cut short"});
        while (!sheets_.empty()) begin_next_sheet();
        end_sheet();
        findings_.line(book_text_);
        // Whatever became of their cells, these are in the file.
        for (const SharedString& shared : strings_) {
            if (!shared.is_used) findings_.line(shared.text + "\n" + shared.reading);
        }
        links_.finish(findings_);
    }

    void read_revisions(std::string_view stream) {
        for (in_.restart(stream); in_.next();) {
            if (in_.type() != cell_change) {
                side_text_.read(in_);
                continue;
            }
            findings_.flag(flags::revisions);
            findings_.attempt([&] { findings_.line(old_value(), Mark::deleted); });
        }
        findings_.line(side_text_.take());
    }

    void read_pivot_cache(std::string_view stream) {
        for (in_.restart(stream); in_.next();) side_text_.read(in_);
        findings_.line(side_text_.take());
    }

    void give_drawings() {
        give_pictures(drawing_group_, findings_);
        give_pictures(header_pictures_, findings_, true);
    }

  private:
    struct SharedString {
        std::string text;
        /// Its furigana.
        std::string reading;
        bool is_used = false;
    };
    struct Sheet {
        std::string name;
        bool is_hidden;
    };
    struct CellFormat {
        uint16_t number_format;
        uint16_t font;
    };
    struct Cell {
        uint16_t row;
        uint16_t column;
        uint64_t format;
    };

    void begin_next_sheet() {
        if (sheets_.empty()) return begin_sheet(std::nullopt);
        // Some writers state wrong offsets, and then only the order tells.
        const auto stated = sheets_.find(in_.offset());
        begin_sheet(sheets_.extract(stated != sheets_.end() ? stated : sheets_.begin()).mapped());
    }

    void begin_sheet(const std::optional<Sheet>& next) {
        // What comes before the first sheet belongs to the whole workbook.
        if (!std::exchange(has_begun_sheet_, true)) book_text_ = side_text_.take();
        end_sheet();
        hidden_rows_.clear();
        hidden_columns_.reset();
        if (next) grid_.begin(next->name, next->is_hidden);
    }

    void end_sheet() {
        grid_.end();
        findings_.line(side_text_.take());
    }

    void read_record() {
        const std::string_view data = in_.data();
        switch (in_.type()) {
            case code_page: in_.set_code_page(windows_code_page(at<uint16_t>(data, 0))); break;
            case date_mode: counts_from_1904_ = at<uint16_t>(data, 0) != 0; break;
            case font:
                // No font has the number 4.
                if (font_code_pages_.size() == 4) font_code_pages_.push_back(0);
                font_code_pages_.push_back(
                    in_.version() == 5 && data.size() > 12 ? code_page_of_font(data[12]) : 0);
                break;
            case format:
            case format_3: {
                const uint64_t id = in_.type() == format ? in_.number(2) : 0;
                const uint64_t index = in_.version() >= 5 ? id : formats_.size();
                formats_[index] = NumberStyle::from_code(in_.widened_string());
                break;
            }
            case cell_format: cell_formats_.push_back({at<uint16_t>(data, 2), at<uint16_t>(data, 0)}); break;
            case cell_format_3:
            case cell_format_4: cell_formats_.push_back({at<uint8_t>(data, 1), 0}); break;
            case sheet:
            case sheet_4: read_sheet_entry(); break;
            case row:
                if (data.size() <= 12 || (data[12] & 0x20) == 0) break;
                findings_.flag(flags::hidden);
                hidden_rows_.insert(at<uint16_t>(data, 0));
                break;
            case column_info:
                if (data.size() <= 8 || (data[8] & 1) == 0) break;
                findings_.flag(flags::hidden);
                for (size_t column = at<uint16_t>(data, 0);
                     column <= at<uint16_t>(data, 2) && column < hidden_columns_.size(); ++column)
                    hidden_columns_.set(column);
                break;
            case shared_strings:
                in_.skip(4);
                for (uint64_t left = in_.number(4); left > 0 && !in_.done(); --left) {
                    std::string text = in_.long_string();
                    strings_.push_back({std::move(text), in_.take_reading()});
                }
                break;
            case drawing_group: drawing_group_ += in_.rest(); break;
            case header_picture:
                in_.skip(14);
                header_pictures_ += in_.rest();
                break;
            default: read_cell_or_text();
        }
    }

    void read_sheet_entry() {
        if (in_.type() == sheet_4) {
            // In a workbook of Excel 4, each sheet lies inside it and has formats of its own.
            if (in_.version() != 4) return;
            in_.skip(4);
            begin_sheet(Sheet{in_.short_string(), false});
            formats_.clear();
            cell_formats_.clear();
            grid_depth_ = 2;
        } else if (in_.version() >= 5 && !in_.is_graph()) {
            const uint64_t offset = in_.number(4);
            const bool is_hidden = (in_.number(2) & 3) != 0;
            if (is_hidden) findings_.flag(flags::hidden);
            sheets_.emplace(offset, Sheet{in_.short_string(), is_hidden});
        }
    }

    void read_cell_or_text() {
        switch (in_.type()) {
            case shared_label: begin_cell(); return read_shared_label();
            case label:
            case label_2:
            case rich_label: begin_cell(); [[fallthrough]];
            case result:
            case result_2: return put(label_text());
            case integer_2: begin_cell(); return put_number(static_cast<double>(in_.number(2)));
            case number_2:
            case number: begin_cell(); return put_number(std::bit_cast<double>(in_.number(8)));
            case packed_number: begin_cell(); return put_number(unpack_number(in_.number(4)));
            case truth_2:
            case truth: begin_cell(); return put_truth(in_.number(2));
            case packed_numbers:
                for (begin_cell(); in_.left() >= 4; ++cell_.column) {
                    put_number(unpack_number(in_.number(4)));
                    if (in_.left() >= 6) cell_.format = in_.number(2);
                }
                return;
            case formula:
            case formula_3:
            case formula_4: return read_formula();
            default:
                if (!links_.read(in_)) side_text_.read(in_);
        }
    }

    void read_shared_label() {
        const uint64_t index = in_.number(4);
        if (index >= strings_.size()) throw Trouble(Status::corrupt, "the text of a cell is missing");
        SharedString& shared = strings_[index];
        if (!std::exchange(shared.is_used, true)) side_text_.add_once(shared.reading);
        put(shared.text);
    }

    /// Before Excel 97 each font has a charset.
    std::string label_text() {
        const size_t length = in_.number(has_old_cells() ? 1 : 2);
        const size_t font_index = cell_.format < cell_formats_.size() ? cell_formats_[cell_.format].font : 0;
        return in_.characters(length,
                              font_index < font_code_pages_.size() ? font_code_pages_[font_index] : 0);
    }

    void read_formula() {
        constexpr uint64_t no_number = 0xFFFF;
        constexpr uint64_t is_truth = 1;
        begin_cell();
        // A result that is text comes in a record of its own.
        const uint64_t bits = in_.number(8);
        if (bits >> 48 != no_number) {
            put_number(std::bit_cast<double>(bits));
        } else if ((bits & 0xFF) == is_truth) {
            put_truth(bits >> 16 & 1);
        }
        const size_t options_size = in_.version() >= 5 ? 6 : in_.version() > 2 ? 2 : 1;
        if (in_.left() <= options_size) return;
        in_.skip(options_size);
        side_text_.read_formula(in_);
    }

    std::string old_value() {
        enum Kind : uint8_t { packed = 1, real, text };
        const auto kinds = at<uint16_t>(in_.data(), 14);
        const unsigned formats = kinds >> 8;
        if (formats != 0 && formats != 0x11 && formats != 0x13) return readable_strings(in_.data());
        in_.skip(28 + (formats == 0x11 ? 16 : formats == 0x13 ? 8 : 0));
        switch ((kinds >> 3) & 7) {
            case packed: return format_number(unpack_number(in_.number(4)));
            case real: return format_number(std::bit_cast<double>(in_.number(8)));
            case text: return in_.long_string();
            default: return {};
        }
    }

    /// The data sheet of Microsoft Graph kept the cells of Excel 2.
    bool has_old_cells() const { return in_.version() == 2 || in_.is_graph(); }

    void begin_cell() {
        cell_.row = in_.number(2);
        cell_.column = in_.number(2);
        cell_.format = in_.number(has_old_cells() ? 3 : 2);
    }

    void put(std::string_view text) {
        // A chart on the sheet keeps copies of its values, in rows and columns of its own.
        if (depth_ > grid_depth_) return side_text_.add_once(text);
        const bool is_hidden = hidden_rows_.contains(cell_.row) ||
                               (cell_.column < hidden_columns_.size() && hidden_columns_[cell_.column]);
        grid_.cell(cell_.row, cell_.column, text, is_hidden ? Mark::hidden : Mark::none);
    }

    /// Greater values are errors.
    void put_truth(uint64_t value) {
        if (value <= 1) put(value == 1 ? "TRUE" : "FALSE");
    }

    void put_number(double value) {
        if (cell_.format >= cell_formats_.size()) return put(format_number(value));
        const uint16_t id = cell_formats_[cell_.format].number_format;
        const auto found = formats_.find(id);
        const NumberStyle& style = found != formats_.end() ? found->second : NumberStyle::built_in(id);
        put(format_number(value, style, counts_from_1904_));
    }

    BiffReader in_;
    Findings& findings_;
    SheetText grid_{[this](std::string_view text) { findings_.text(text); }};
    SideText side_text_;
    LinkedBooks links_;
    std::string book_text_;
    bool counts_from_1904_ = false;
    std::map<uint64_t, NumberStyle> formats_;
    std::vector<CellFormat> cell_formats_;
    std::vector<unsigned> font_code_pages_;
    std::vector<SharedString> strings_;
    /// Those that have not begun, by their offsets.
    std::multimap<uint64_t, Sheet> sheets_;
    bool has_begun_sheet_ = false;
    /// How many parts are open, and how many are around a sheet's own cells.
    int64_t depth_ = 1;
    int64_t grid_depth_ = 1;
    std::set<uint16_t> hidden_rows_;
    std::bitset<256> hidden_columns_;
    Cell cell_{};
    std::string drawing_group_;
    std::string header_pictures_;
};

/// `root` is null for a workbook that is no compound file.
void read_workbook(std::string stream, const Storage* root, const Input& input, Findings& findings) {
    const BiffCipher cipher(stream, *input.settings);
    cipher.decrypt(stream);
    ExcelReader reader(stream, findings);
    reader.read();
    const auto open = [&](const Storage& folder, std::string_view name) {
        std::string bytes = findings.salvage(folder, name);
        cipher.decrypt(bytes);
        return bytes;
    };
    if (root != nullptr) reader.read_revisions(open(*root, "Revision Log"));
    reader.give_drawings();
    if (root == nullptr) return;
    if (const auto& key = cipher.rc4_key())
        findings.attempt([&] { read_encrypted_summary(*root, *key, findings); });
    if (const auto caches = root->storage(root->has("_SX_DB_CUR") ? "_SX_DB_CUR" : "_SX_DB")) {
        for (const std::string& name : caches->names()) reader.read_pivot_cache(open(*caches, name));
    }
}

}  // namespace

void read_excel(const Storage& root, const Input& input, Findings& findings) {
    std::string stream = findings.salvage(root, root.has("Workbook") ? "Workbook" : "Book");
    findings.attempt([&] { read_workbook(std::move(stream), &root, input, findings); });
    give_objects(root, "MBD", findings);
    findings.line(form_text(findings.salvage(root, "Ctls")));
}

void read_bare_excel(std::string_view bytes, const Input& input, Findings& findings) {
    read_workbook(std::string(bytes), nullptr, input, findings);
}

}  // namespace windrow::formats::ole
