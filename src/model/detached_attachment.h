#pragma once

#include <string_view>

namespace windrow::inline model {

/// The one reason for `unreadable` that is no failure to read. Catalogs hold it and updates go by it, so its
/// wording is part of the index's format.
constexpr std::string_view detached_attachment_reason = "Apple Mail keeps this attachment in a separate file";

}  // namespace windrow::inline model
