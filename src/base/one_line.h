#pragma once

#include <string>
#include <string_view>

#include "base/ascii.h"

namespace windrow::inline base {

/// Each run of white space becomes one space, also at the ends.
inline std::string on_one_line(std::string_view text) {
    std::string line;
    for (const char c : text) {
        if (!is_space(c) || !line.ends_with(' ')) line += is_space(c) ? ' ' : c;
    }
    return line;
}

}  // namespace windrow::inline base
