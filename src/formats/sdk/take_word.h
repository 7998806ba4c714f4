#pragma once

#include <string_view>

#include "base/ascii.h"

namespace windrow::formats {

/// Trims `text`, and takes off what comes before its first space.
constexpr std::string_view take_word(std::string_view& text) {
    text = trim(text);
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(word.size());
    return word;
}

}  // namespace windrow::formats
