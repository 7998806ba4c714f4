#pragma once

#include <string_view>

#include "base/ascii.h"
#include "formats/sdk/take_word.h"

namespace windrow::formats {

/// A button in Word has no result: it shows the end of its own instruction. Empty for any other field.
constexpr std::string_view button_text(std::string_view instruction) {
    const std::string_view name = take_word(instruction);
    if (!equal_ignoring_case(name, "MACROBUTTON") && !equal_ignoring_case(name, "GOTOBUTTON")) return {};
    take_word(instruction);  // Its macro or bookmark.
    return trim(instruction);
}

}  // namespace windrow::formats
