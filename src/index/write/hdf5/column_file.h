#pragma once

#include <string>
#include <vector>

#include "index/format/columns.h"

namespace windrow::index {

/// Writes the columns as contiguous HDF5 datasets, lists them in the user block and syncs the file.
void write_column_file(const std::string& path, const std::vector<Column>& columns);

}  // namespace windrow::index
