#pragma once

#include <string_view>

#include "base/ascii.h"

namespace windrow {

/// A button in Word has no result: it shows the end of its own instruction. Empty for any other field.
constexpr std::string_view button_text(std::string_view instruction) {
    const auto take_word = [&] {
        instruction = trim(instruction);
        const std::string_view word = instruction.substr(0, instruction.find(' '));
        instruction.remove_prefix(word.size());
        return word;
    };
    const std::string_view name = take_word();
    if (!equal_ignoring_case(name, "MACROBUTTON") && !equal_ignoring_case(name, "GOTOBUTTON")) return {};
    take_word();  // Its macro or bookmark.
    return trim(instruction);
}

}  // namespace windrow
