#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/packages/package.h"
#include "formats/sdk/numbers.h"

namespace windrow::formats {

/// What the sheets of an Excel workbook share, be its parts XML or binary.
class Workbook {
  public:
    explicit Workbook(Prose& prose) : prose_(prose) {}

    void add_string(std::string_view text);
    void add_format(uint32_t id, std::string_view code) { formats_[id] = NumberStyle::from_code(code); }
    void add_style(uint32_t format_id);

    struct Sheet {
        std::string name;
        /// Leads to its part.
        std::string relationship;
        bool is_hidden = false;
    };

    /// Where the next value goes. Rows and columns count from 0.
    struct Cursor {
        uint64_t row = 0;
        uint64_t column = 0;
        bool is_in_hidden_row = false;
    };

    void write_text(std::string_view text) { prose_.cell(at.row, at.column, text, at.is_in_hidden_row); }
    void write_shared_string(size_t index);
    std::string number_text(double value, size_t style) const;
    bool is_plain(size_t style) const;
    /// Those that no cell showed, as when a sheet is damaged or a value was overwritten.
    void write_unused_strings();

    bool counts_from_1904 = false;
    /// In the order of their tabs.
    std::vector<Sheet> sheets;
    Cursor at;

  private:
    std::string_view shared_string(size_t index) const;

    Prose& prose_;
    /// All the shared strings, end to end.
    std::string strings_;
    std::vector<uint32_t> string_ends_;
    std::vector<bool> string_is_used_;
    std::map<uint32_t, NumberStyle> formats_;
    std::vector<NumberStyle> styles_;
};

/// These read a workbook's main part, styles and shared strings, and then its sheets, which the caller
/// begins.
void read_xml_workbook_part(Package& package, Part& part, Workbook& workbook);
void read_binary_workbook_part(Package& package, Part& part, Workbook& workbook);

}  // namespace windrow::formats
