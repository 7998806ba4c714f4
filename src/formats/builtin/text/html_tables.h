#pragma once

#include <cstdint>
#include <vector>

#include "formats/builtin/text/html_tokenizer.h"

namespace windrow::formats {

/// Follows the tags of a page's tables, to tell in which row and column its text stands.
class HtmlTables {
  public:
    void take(const HtmlTag& tag);

    /// A number that no other row of the page has; 0 outside all rows.
    uint64_t row() const { return open_.empty() ? 0 : open_.back().row; }
    /// In the innermost table, from 0.
    size_t column() const { return open_.empty() ? 0 : open_.back().column; }

  private:
    struct Table {
        uint64_t row = 0;
        uint64_t rows_begun = 0;
        size_t column = 0;
        size_t next_column = 0;
        /// For each column, the last row that a cell from above spans, as `rows_begun` counts.
        std::vector<uint64_t> spanned_to = {};
    };

    void begin_row(Table& table);
    void begin_cell(Table& table, const HtmlTag& tag);

    std::vector<Table> open_;
    uint64_t rows_ = 0;
};

}  // namespace windrow::formats
