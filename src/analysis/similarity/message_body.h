#pragma once

#include <string>
#include <string_view>
#include <vector>

// A message's text in the form that is the same in every mail store.
namespace windrow::analysis {

/// Appends a text without its spaces, line ends and control characters.
void append_visible(std::string& out, std::string_view text);

/// Appends the visible text of a message's body values, less those that only repeat another.
void append_message_body(std::string& out, std::vector<std::string_view> values);

}  // namespace windrow::analysis
