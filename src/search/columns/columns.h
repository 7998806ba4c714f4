#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "index/read/column_values.h"
#include "model/meta.h"
#include "search/match/hits.h"

// The fields that side columns hold, and those that are worked out on demand where no column has them.
namespace windrow::search {

/// Null if the index has no such field.
const ColumnField* find_column_field(const Schema& schema, std::string_view name);

index::ColumnValues values_of(const index::Index& index, const ColumnField& field, RowRef item);

/// Each distinct value once, in order. Nothing if the item has none.
std::optional<MetaField> list_values(const index::Index& index, const ColumnField& field, RowRef item);

/// An item's `meta`, with the values that `annotate` has added. Spans are too many, and are left out unless
/// they are among `also`, as are the cluster and the profile.
Meta meta_with_columns(const index::Index& index, RowRef row, const Item& item,
                       const std::vector<std::string>& also = {});

/// The items that have a value in a stored column.
Hits items_with_values(const index::Index& index, std::string_view field);

/// A sentence if the index has changed since a job made the field for all items. Otherwise empty.
std::string describe_outdated_column(const index::Index& index, std::string_view field);

}  // namespace windrow::search
