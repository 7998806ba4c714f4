#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace windrow::formats {

/// The mailboxes in a header, each as "Name <address>", or whichever of the two it has. What GMime cannot
/// parse is left out.
std::vector<std::string> parse_mailboxes(std::string_view text);

/// The same at a tenth of the cost, for the usual list: ASCII, with no comments, groups or escapes.
std::optional<std::vector<std::string>> parse_plain_mailboxes(std::string_view text);

void start_gmime();

}  // namespace windrow::formats
