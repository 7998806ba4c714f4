#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "index/read/index.h"

// The values of fields that were added after indexing. An entry counts only while its item's text is the
// same.
namespace windrow::index {

struct ColumnValue {
    std::string text;
    /// The first and last word's position in a span, and the first and last second in a date.
    int64_t first = 0;
    int64_t last = 0;

    double number() const;
};

using ColumnValues = std::vector<ColumnValue>;

/// The name of the side column that holds a field.
std::string column_name(std::string_view field);

/// What a side column stores for an item with these values, of which there may be none.
std::string encode_entry(const Index& index, RowRef item, const ColumnValues& values);

/// Nothing if the item has no entry, or has changed since.
std::optional<ColumnValues> find_values(const Index& index, const SideColumn& column, RowRef item);

/// Reads a whole column. `judge` sees every entry, also outdated ones, and may return a mark for it. Then
/// `take` gets each marked entry that still counts, in row order.
void scan_column(const Index& index, const SideColumn& column,
                 const std::function<std::optional<int64_t>(const ColumnValues&)>& judge,
                 const std::function<void(RowRef item, int64_t mark)>& take);

}  // namespace windrow::index
