#pragma once

#include <string_view>

namespace windrow {

/// The type of a text that is not mail, from its start: markup, JSON, a table, a card, or else plain text.
std::string_view type_of_text(std::string_view head);

}  // namespace windrow
