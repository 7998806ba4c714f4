#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "formats/sdk/marked_text.h"

namespace windrow::formats {

/// Lays out the sheets of a workbook, or the tables of a database, as text.
///
/// A sheet is a line with its name, a line for each row, and an empty line. Cells are parted by tabs, and
/// empty ones keep their place unless they end the row. A run of empty rows is one line with one tab.
/// Use one object for all the sheets of a document, since it bounds the tabs that their gaps may take.
class SheetText {
  public:
    using Write = std::function<void(std::string_view utf8)>;

    /// `write` gets the text at once, in pieces. It must stand at the start of a line when a sheet begins.
    explicit SheetText(Write write) : write_(std::move(write)) {}

    /// Ends the open sheet, if any. Cells that come without it make a table with no name and no empty line.
    void begin(std::string_view name, bool is_hidden = false);
    /// Rows and columns count from 0. A cell that comes out of order starts a new line, in its own column.
    void cell(uint64_t row, uint64_t column, std::string_view utf8, Mark mark = Mark::none);
    /// Leaves the text at the start of a line. It does nothing if no sheet is open.
    void end();

  private:
    struct Place {
        uint64_t row;
        uint64_t column;
    };

    void append_on_one_line(std::string_view utf8, Mark mark);

    Write write_;
    bool has_name_ = false;
    /// That of the last cell written.
    std::optional<Place> last_;
    /// Each cell adds a few, so the text grows no faster than the cells do. Gaps beyond it are cut short.
    uint64_t spare_tabs_ = uint64_t{4} << 20;
    std::string piece_;
};

}  // namespace windrow::formats
