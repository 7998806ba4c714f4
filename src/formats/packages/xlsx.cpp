#include "base/ascii.h"
#include "base/bytes.h"
#include "base/parsing.h"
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
        if (name == "numFmt")
            workbook_.add_format(number_in<uint32_t>(element["numFmtId"]), element.text("formatCode"));
        if (name == "definedName" && !element["name"].starts_with("_xl")) prose_.line(element.text("name"));
        if (name == "dxfs" || name == "colors") return skip_element();
        if (name == "workbookPr" && element.is_set("date1904")) workbook_.counts_from_1904 = true;
        if ((name == "col" && element.is_set("hidden")) ||
            (name == "sheet" && element["state"].ends_with("idden")))
            prose_.flag(flags::hidden);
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
            style_ = type_ == CellType::number ? number_in<size_t>(element["s"]) : 0;
        } else if (name == "v" || name == "t") {
            gathering_ = &value_;
        } else if (name == "f") {
            gathering_ = &formula_;
        } else if (name == "row") {
            if (element.is_set("hidden")) prose_.flag(flags::hidden);
        } else if (name == "xf") {
            workbook_.add_style(number_in<uint32_t>(element["numFmtId"]));
        } else if (name == "rPh") {
            skip_element();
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
        } else if (name == "row") {
            prose_.end_row();
        } else if (name == "si") {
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
        if (formula_.find("HYPERLINK(") != std::string::npos) workbook_.write_text(formula_);
        value_.clear();
        formula_.clear();
    }

    void write_value() {
        if (type_ == CellType::shared) return workbook_.write_shared_string(number_in<size_t>(trim(value_)));
        if (type_ == CellType::truth)
            return workbook_.write_text(value_ == "0" || value_ == "false" ? "FALSE" : "TRUE");
        if (type_ == CellType::text) {
            decode_escapes(value_);
        } else if (!is_as_typed()) {
            if (const std::optional<double> number = exact_number<double>(value_)) {
                workbook_.write_number(*number, style_);
                // Other writers store more digits than Excel keeps, as of a card number.
                const bool is_long_whole = value_.size() > 15 && std::ranges::all_of(value_, is_digit);
                if (!is_long_whole || value_ == format_number(*number)) return;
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
    std::string* gathering_ = nullptr;
};

}  // namespace

void read_xml_workbook_part(Package& package, Part& part, Workbook& workbook) {
    package.read_xml(part, WorkbookMarkup(package.prose, workbook));
}

}  // namespace windrow::formats
