#pragma once

#include <cstddef>
#include <string_view>

#include "model/schema.h"

namespace windrow::analysis {

struct TableHeader {
    /// 0 for a table of one column.
    char separator = 0;
    /// The rows above the header, blank ones aside.
    size_t title_rows = 0;
    /// Whether it holds a column that the schema names.
    bool names_columns = false;
    /// Whether the rows are even, but have a space after each separator.
    bool is_padded_table = false;
};

/// Among a table's first rows, the one that holds most of the schema's columns, or else the first full one.
TableHeader find_table_header(std::string_view head, const Schema& schema);

}  // namespace windrow::analysis
