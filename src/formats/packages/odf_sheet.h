#pragma once

#include <string>
#include <vector>

#include "formats/packages/xml_reader.h"
#include "formats/sdk/prose.h"

namespace windrow::formats {

/// Places the cells of OpenDocument's sheets, where one element may stand for many equal rows or cells.
class OdfSheets {
  public:
    explicit OdfSheets(Prose& prose) : prose_(prose) {}

    void begin(const Element& table, bool is_hidden);
    void add_column(const Element& column);
    void begin_row(const Element& row);
    void add_cell(std::string_view text, uint64_t count);
    void end_row();

  private:
    struct Cell {
        uint64_t column;
        uint64_t count;
        std::string text;
    };

    void write(uint64_t column, uint64_t count, std::string_view text);
    bool may_repeat(std::string_view text);

    Prose& prose_;
    uint64_t described_columns_ = 0;
    uint64_t row_ = 0;
    uint64_t column_ = 0;
    uint64_t row_count_ = 1;
    bool row_is_hidden_ = false;
    /// Those of a repeated row.
    std::vector<Cell> cells_;
    /// Bytes that repeats may still take. Without them a value is written only once, which loses no word.
    uint64_t spare_bytes_ = uint64_t{1} << 20;
};

/// How many rows or columns an element stands for.
uint64_t repeats_of(const Element& element, std::string_view attribute);

}  // namespace windrow::formats
