#pragma once

#include <string>
#include <string_view>

#include "model/sink.h"

namespace windrow::formats {

/// Prepares the format libraries. Call it once, before the rest.
void start_formats();

/// The final media type, where identify() could only say "some ZIP" or "unknown bytes".
std::string refine_type(const Content& content, std::string_view type);

/// Null if no format reads this type.
Parse find_format(std::string_view type);

/// Runs the format for the input's type. Throws Trouble (unsupported), with the reason, if there is none.
void parse_as_typed(const Input& input, Sink& sink);

}  // namespace windrow::formats
