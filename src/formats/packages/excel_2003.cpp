#include "formats/packages/formats.h"
#include "formats/packages/formulas.h"
#include "formats/sdk/header_codes.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats {
namespace {

/// Those outside cells whose text counts: links to other data, with the values kept from it, and validations.
bool holds_text(std::string_view name) {
    constexpr auto names = std::to_array<std::string_view>(
        {"Path", "SheetName", "Text", "Number", "Connection", "CommandText", "Name", "Value", "InputTitle",
         "InputMessage", "ErrorTitle", "ErrorMessage", "PhoneticText"});
    return std::ranges::find(names, name) != names.end();
}

/// A row, column or cell follows the last, unless it has an index, which counts from 1.
uint64_t place_of(const Element& element, uint64_t next) {
    const auto index = number_in<uint32_t>(element["Index"]);
    return index > 0 ? index - 1 : next;
}

/// Finds the hidden sheets, since a sheet says that it is hidden only after its cells.
class HiddenSheets : public XmlReader {
  public:
    /// From 1.
    std::set<size_t> numbers;

  private:
    void start(const Element& element) override {
        if (element.name == "Worksheet") ++sheets_;
        if (element.name == "Table") skip_element();
        in_visible_ = element.name == "Visible";
    }

    void text(std::string_view text) override {
        if (in_visible_ && text.find("Hidden") != std::string_view::npos) numbers.insert(sheets_);
    }

    size_t sheets_ = 0;
    bool in_visible_ = false;
};

class Excel2003Reader : public XmlReader {
  public:
    Excel2003Reader(Prose& prose, std::set<size_t> hidden_sheets)
        : prose_(prose), hidden_sheets_(std::move(hidden_sheets)) {}

  private:
    void start(const Element& element) override {
        const std::string_view name = element.name;
        if (value_depth_ != 0) return;
        if (depth() == 2) in_properties_ = name.ends_with("DocumentProperties");
        if (name == "Data" || (in_properties_ ? depth() == 3 : holds_text(name))) {
            value_depth_ = depth();
            type_ = element["Type"];
            is_custom_property_ = !element["dt"].empty();
        }
        if (name == "Cell") return begin_cell(element);
        if (name == "Row") return begin_row(element);
        if (name == "Column") return add_column(element);
        if (name == "Worksheet") {
            prose_.begin_sheet(element.text("Name"), hidden_sheets_.contains(++sheets_));
            next_row_ = next_column_ = 0;
        }
        if (name == "Comment") {
            in_comment_ = true;
            prose_.line(element.text("Author"));
        }
        if (name == "Header" || name == "Footer") prose_.line(without_header_codes(element.text("Data")));
        if (name == "NamedRange") {
            if (!element["Name"].starts_with("Print_") && !element["Name"].starts_with('_'))
                prose_.line(element.text("Name"));
            write_formula_strings(element.text("RefersTo"), prose_);
        }
        prose_.link(element.text("HRef"));
    }

    void add_column(const Element& element) {
        const uint64_t first = place_of(element, next_column_);
        next_column_ = first + 1 + number_in<uint32_t>(element["Span"]);
        if (element.is_set("Hidden")) prose_.hide_columns(first, next_column_ - 1);
    }

    void begin_row(const Element& element) {
        row_ = place_of(element, next_row_);
        next_row_ = row_ + 1 + number_in<uint32_t>(element["Span"]);
        next_column_ = 0;
        row_is_hidden_ = element.is_set("Hidden");
        if (row_is_hidden_) prose_.flag(flags::hidden);
    }

    void begin_cell(const Element& element) {
        column_ = place_of(element, next_column_);
        next_column_ = column_ + 1 + number_in<uint32_t>(element["MergeAcross"]);
        prose_.link(element.text("HRef"));
        prose_.line(element.text("HRefScreenTip"));
        write_formula_strings(element.text("Formula"), prose_);
    }

    void text(std::string_view text) override {
        if (value_depth_ != 0) value_ += text;
    }

    void end(std::string_view name) override {
        if (name == "Comment") in_comment_ = false;
        if (name == "Worksheet") prose_.end_sheet();
        if (depth() != value_depth_) return;
        value_depth_ = 0;
        std::string value = std::exchange(value_, {});
        if (in_properties_) return is_custom_property_ ? prose_.line(value) : prose_.property(name, value);
        if (type_ == "DateTime" && value.find('T') == 10 && value.ends_with(".000")) {
            value[10] = ' ';
            value.resize(value.ends_with(" 00:00:00.000") ? 10 : value.size() - 4);
        }
        if (type_ == "Number") value = tidy_number(value);
        name == "Data" && !in_comment_ ? prose_.cell(row_, column_, value, row_is_hidden_)
                                       : prose_.line(value);
    }

    void unparsed(std::string_view text) override {
        prose_.add(std::exchange(value_, {}));
        prose_.add_markup(text);
    }

    Prose& prose_;
    std::set<size_t> hidden_sheets_;
    size_t sheets_ = 0;
    uint64_t row_ = 0;
    uint64_t column_ = 0;
    uint64_t next_row_ = 0;
    uint64_t next_column_ = 0;
    bool row_is_hidden_ = false;
    bool in_comment_ = false;
    bool in_properties_ = false;
    bool is_custom_property_ = false;
    /// That of the open cell value or property; else 0.
    size_t value_depth_ = 0;
    std::string type_;
    std::string value_;
};

}  // namespace

void parse_excel_2003(const Input& input, Sink& sink) {
    Prose prose(sink);
    HiddenSheets hidden;
    look_ahead(input.content, "Hidden</", hidden);
    read_flat_document(input, Excel2003Reader(prose, std::move(hidden.numbers)), prose);
}

}  // namespace windrow::formats
