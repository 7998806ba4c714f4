#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/parse_settings.h"

namespace windrow::formats {

/// For a binary value in a database or a property list: its text, or nothing if it deserves to be a child.
/// Small values of no known type are hashes and programs' own structures; their readable runs are kept.
std::optional<std::string> text_of_blob(std::string_view bytes, const Schema& schema);

/// A much quicker reading for a value that is no longer than a hash, of which a table may have millions.
/// Empty unless it is UTF-16, or mostly ASCII.
std::string text_of_short_blob(std::string_view bytes);

}  // namespace windrow::formats
