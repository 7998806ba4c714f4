#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace windrow::analysis {

/// The size of the link or picture that a text starts with, as mailers write one into plain text, or 0.
inline size_t written_link_size(std::string_view text) {
    constexpr auto starts = std::to_array<std::string_view>(
        {"<http:", "<https:", "<mailto:", "<ftp:", "<file:", "<tel:", "[cid:", "[image:", "[http"});
    constexpr size_t longest_link = 4096;
    if (std::ranges::none_of(starts, [&](std::string_view start) { return text.starts_with(start); }))
        return 0;
    const size_t end = text.substr(0, longest_link).find_first_of(text[0] == '<' ? "<>" : "[]", 1);
    return end != std::string_view::npos && text[end] != text[0] ? end + 1 : 0;
}

}  // namespace windrow::analysis
