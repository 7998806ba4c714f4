#pragma once

#include <string>
#include <string_view>

#include "search/syntax/search_fields.h"

// The query fields of tags and notes: `tag:`, `tagchanged:`, `tagmoved:` and `tagnote:`.
namespace windrow::search {

/// For a name in lower case.
bool is_tag_field(std::string_view name);

/// From its first call on, the finder holds the index's tags, so that they stay the same for all other
/// clauses.
RowFinder read_tag_field(std::string_view name, std::string_view value);

/// What a user who asks for `tag:value` should know, in a sentence: that there is no such tag, or that some
/// of its items have changed or gone. Empty if there is nothing to say.
std::string describe_doubtful_tag(const index::Index& index, std::string_view value);

}  // namespace windrow::search
