#include "formats/packages/formats.h"
#include "formats/packages/office_markup.h"
#include "formats/sdk/header_codes.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats {
namespace {

class Excel2003Reader : public XmlReader {
  public:
    explicit Excel2003Reader(Prose& prose) : prose_(prose) {}

  private:
    void start(const Element& element) override {
        const std::string_view name = element.name;
        if (depth() == 2) in_properties_ = name.ends_with("DocumentProperties");
        if (name == "Worksheet") prose_.line(element.text("Name"));
        if (name == "Comment") prose_.line(element.text("Author"));
        if (name == "Cell") prose_.link(element.text("HRef"));
        if (name == "Header" || name == "Footer") prose_.line(without_header_codes(element.text("Data")));
        if (name == "Visible" || element.is_set("Hidden")) {
            if (name != "NamedRange") prose_.flag(flags::hidden);
        }
        if (name == "Data") type_ = element["Type"];
        if (value_depth_ == 0 && (name == "Data" || (in_properties_ && depth() == 3))) {
            value_depth_ = depth();
            is_custom_property_ = !element["dt"].empty();
        }
    }

    void text(std::string_view text) override {
        if (value_depth_ != 0) value_ += text;
    }

    void end(std::string_view name) override {
        if (name == "Cell") prose_.end_cell();
        if (name == "Row") prose_.end_row();
        if (depth() != value_depth_) return;
        value_depth_ = 0;
        std::string value = std::exchange(value_, {});
        if (in_properties_) return is_custom_property_ ? prose_.line(value) : prose_.property(name, value);
        if (type_ == "DateTime" && value.find('T') == 10 && value.ends_with(".000")) {
            value[10] = ' ';
            value.resize(value.ends_with(" 00:00:00.000") ? 10 : value.size() - 4);
        }
        prose_.line(type_ == "Number" ? tidy_number(value) : value);
    }

    void unparsed(std::string_view text) override {
        prose_.add(std::exchange(value_, {}));
        prose_.add_markup(text);
    }

    Prose& prose_;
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
    read_flat_document(input, Excel2003Reader(prose), prose);
}

}  // namespace windrow::formats
