#pragma once

#include <string_view>

namespace windrow::extract {

constexpr std::string_view sql_type = "application/sql";

/// The type of a text that is not mail, from its start: markup, JSON, SQL, a table, a card, or else plain
/// text.
std::string_view type_of_text(std::string_view head);

/// Whether a text of this type is stored as it is: it has no escapes or encoded values, and each line is a
/// record.
bool is_stored_as_written(std::string_view type, std::string_view text);

}  // namespace windrow::extract
