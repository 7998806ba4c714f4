#include "base/ascii.h"
#include "base/bytes.h"
#include "base/parsing.h"
#include "formats/packages/formulas.h"
#include "formats/packages/office_markup.h"
#include "formats/packages/workbook.h"

namespace windrow::formats {
namespace {

/// Excel spells the characters that XML forbids as _xHHHH_.
void decode_escapes(std::string& text) {
    constexpr size_t escape_size = 7;
    if (text.find("_x00") == std::string::npos) return;
    std::string decoded;
    for (size_t at = 0; at < text.size(); ++at) {
        const std::string_view escape = std::string_view(text).substr(at, escape_size);
        const bool fits = escape.size() == escape_size && escape.starts_with("_x00") && escape.ends_with('_');
        const std::optional<std::string> byte = fits ? from_hex(escape.substr(4, 2)) : std::nullopt;
        if (!byte || !is_ascii(byte->front())) {
            decoded += text[at];
            continue;
        }
        decoded += std::max(byte->front(), ' ');
        at += escape_size - 1;
    }
    text = std::move(decoded);
}

/// From 0, for a reference such as AB12. Nothing if it has no letters.
std::optional<uint64_t> column_of(std::string_view reference) {
    constexpr size_t most_letters = 4;
    uint64_t number = 0;
    for (const char c : reference.substr(0, most_letters)) {
        if (!is_letter(c)) break;
        number = number * 26 + (to_lower(c) - 'a' + 1);
    }
    return number > 0 ? std::optional(number - 1) : std::nullopt;
}

/// Reads cells, shared strings and styles itself, and leaves the rest of a workbook's XML to its base.
class WorkbookMarkup : public OfficeMarkup {
  public:
    WorkbookMarkup(Prose& prose, Workbook& workbook) : OfficeMarkup(prose), workbook_(workbook) {}

  private:
    enum class CellType : uint8_t { number, shared, truth, text };

    void start(const Element& element) override {
        const std::string_view name = element.name;
        if (table_depth_ != 0) return start_in_table(element);
        if (name == "sheetData" || name == "sst" || name == "cellXfs") {
            table_depth_ = depth();
            return;
        }
        if (depth() == 1) has_macros_ = name == "macrosheet";
        if (name == "numFmt")
            workbook_.add_format(number_in<uint32_t>(element["numFmtId"]), element.text("formatCode"));
        if (name == "definedName" && !element["name"].starts_with("_xl")) prose_.line(element.text("name"));
        if (name == "dxfs" || name == "colors") return skip_element();
        if (name == "workbookPr" && element.is_set("date1904")) workbook_.counts_from_1904 = true;
        if (name == "col" && element.is_set("hidden")) {
            prose_.hide_columns(std::max(number_in<uint32_t>(element["min"]), 1U) - 1,
                                std::max(number_in<uint32_t>(element["max"]), 1U) - 1);
        }
        if (name == "sheet") {
            workbook_.sheets.push_back(
                {element.text("name"), element.text("id"), element["state"].ends_with("idden")});
            decode_escapes(workbook_.sheets.back().name);
            return skip_element();
        }
        OfficeMarkup::start(element);
    }

    void start_in_table(const Element& element) {
        const std::string_view name = element.name;
        if (name == "c") {
            const std::string_view type = element["t"];
            type_ = type.empty() || type == "n" ? CellType::number
                    : type == "s"               ? CellType::shared
                    : type == "b"               ? CellType::truth
                                                : CellType::text;
            workbook_.at.column = column_of(element["r"]).value_or(next_column_);
            next_column_ = workbook_.at.column + 1;
            style_ = type_ == CellType::number ? number_in<size_t>(element["s"]) : 0;
        } else if (name == "v" || name == "t") {
            gathering_ = in_reading_ ? &reading_ : &value_;
        } else if (name == "f") {
            gathering_ = &formula_;
        } else if (name == "row") {
            const auto number = number_in<uint32_t>(element["r"]);
            workbook_.at = {number > 0 ? number - 1 : next_row_, 0, element.is_set("hidden")};
            next_row_ = workbook_.at.row + 1;
            next_column_ = 0;
            if (workbook_.at.is_in_hidden_row) prose_.flag(flags::hidden);
        } else if (name == "xf") {
            workbook_.add_style(number_in<uint32_t>(element["numFmtId"]));
        } else if (name == "rPh") {
            in_reading_ = true;
        }
    }

    void text(std::string_view text) override {
        if (table_depth_ == 0) return OfficeMarkup::text(text);
        if (gathering_ != nullptr) *gathering_ += text;
    }

    void end(std::string_view name) override {
        if (table_depth_ == 0) return OfficeMarkup::end(name);
        gathering_ = nullptr;
        if (name == "c") {
            write_cell();
        } else if (name == "rPh") {
            in_reading_ = false;
            reading_ += ' ';
        } else if (name == "si" || name == "sstItem") {  // The second is from the betas of Excel 2007.
            write_reading();
            decode_escapes(value_);
            workbook_.add_string(value_);
            value_.clear();
        } else if (depth() == table_depth_) {
            table_depth_ = 0;
        }
    }

    void unparsed(std::string_view text) override {
        prose_.add(std::exchange(value_, {}));
        OfficeMarkup::unparsed(text);
    }

    void write_cell() {
        if (!value_.empty()) write_value();
        if (has_macros_) {
            prose_.line(formula_);
        } else {
            write_formula_strings(formula_, prose_);
        }
        write_reading();
        value_.clear();
        formula_.clear();
    }

    void write_reading() {
        if (!reading_.empty()) prose_.postscript(std::exchange(reading_, {}));
    }

    void write_value() {
        if (type_ == CellType::shared) return workbook_.write_shared_string(number_in<size_t>(trim(value_)));
        if (type_ == CellType::truth)
            return workbook_.write_text(value_ == "0" || value_ == "false" ? "FALSE" : "TRUE");
        if (type_ == CellType::text) {
            decode_escapes(value_);
        } else if (!is_as_typed()) {
            if (const std::optional<double> number = exact_number<double>(value_)) {
                // Other writers store more digits than Excel keeps, as of a card number.
                const bool is_long_whole = value_.size() > 15 && std::ranges::all_of(value_, is_digit);
                const bool has_more_digits = is_long_whole && value_ != format_number(*number);
                value_ = workbook_.number_text(*number, style_) + (has_more_digits ? ' ' + value_ : "");
            }
        }
        workbook_.write_text(value_);
    }

    /// Most numbers are stored just as they were typed, which spares converting them twice.
    bool is_as_typed() const {
        const bool is_exact = value_.size() <= 15 || value_.find('.') == std::string::npos;
        return is_exact && workbook_.is_plain(style_) && !value_.ends_with(".0") &&
               std::none_of(value_.begin(), value_.end(), is_letter);
    }

    Workbook& workbook_;
    /// That of the open list of cells, strings or styles; else 0.
    size_t table_depth_ = 0;
    CellType type_ = CellType::number;
    size_t style_ = 0;
    std::string value_;
    std::string formula_;
    /// Furigana.
    std::string reading_;
    bool in_reading_ = false;
    /// In a sheet of Excel 4 macros the formulas are the program.
    bool has_macros_ = false;
    /// For rows and cells that do not give their place.
    uint64_t next_row_ = 0;
    uint64_t next_column_ = 0;
    std::string* gathering_ = nullptr;
};

}  // namespace

void read_xml_workbook_part(Package& package, Part& part, Workbook& workbook) {
    package.read_xml(part, WorkbookMarkup(package.prose, workbook));
}

}  // namespace windrow::formats
