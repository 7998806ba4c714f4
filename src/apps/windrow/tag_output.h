#pragma once

#include <vector>

#include "index/read/index.h"

// What `windrow tag` and `windrow show` print about tags.
namespace windrow::apps {

/// Each tag that is in use, with its counts.
void print_tag_list(const index::Index& index, bool as_json);
/// The tags and notes whose documents have left the index.
void print_missing_tags(const index::Index& index, bool as_json);
/// Every change, with the number of its items.
void print_tag_log(const index::Index& index, bool as_json);
void print_tag_history(const index::Index& index, const std::vector<RowRef>& items, bool as_json);

/// One item's tags and notes, with who added each.
void print_tags(const index::Index& index, RowRef item);

}  // namespace windrow::apps
