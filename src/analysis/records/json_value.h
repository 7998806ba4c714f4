#pragma once

#include <string_view>

// The bounds of JSON values, by brackets and strings alone. A parser would lose all that follows a fault.
namespace windrow::analysis {

constexpr bool is_json_opener(char c) {
    return c == '{' || c == '[';
}

constexpr bool is_json_closer(char c) {
    return c == '}' || c == ']';
}

/// Just past the string that `at` lies in, or npos. A quote in the wrong place does not end it, and the end
/// of a line does, so that one fault does not turn the rest of the file inside out.
size_t json_string_end(std::string_view text, size_t at);

/// The size of the object or array that starts `text`, or npos. An object that lacks its end stops where
/// the next begins.
size_t json_container_size(std::string_view text);

/// The size of the label in brackets that starts a text, such as "[+]" or "[INFO]"; 0 for JSON or other text.
size_t label_size(std::string_view text);

/// The size of the JavaScript before an object or array, such as "window.data = " or "callback("; else 0.
size_t script_prefix_size(std::string_view text);

/// The one object or array that a text holds, below any titles, and within any Markdown fence or statement of
/// JavaScript; else empty.
/// The text may stop before the value does.
std::string_view find_lone_json(std::string_view text);

}  // namespace windrow::analysis
