#pragma once

#include <string>
#include <vector>

#include "index/read/index.h"

namespace windrow::pipeline {

/// The columns of a table that has a row for each of some items.
struct ImportedColumns {
    /// A column whose cells are all numbers is of that type, and any other is exact.
    std::vector<JobField> fields;
    std::vector<RowRef> items;
    /// For each field, a cell for each item.
    std::vector<std::vector<std::string>> cells;
};

/// Reads a CSV, DAT or JSON Lines file with a column of ids. Throws UsageError, with the line.
ImportedColumns read_imported_columns(const index::Index& index, const std::string& path);

/// Throws UsageError unless a field that is added to an index may have this name.
void check_column_name(const std::string& name, const Schema& schema);

}  // namespace windrow::pipeline
