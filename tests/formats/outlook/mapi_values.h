#pragma once

#include "store_writer.h"

namespace windrow {

inline std::string wide(std::u16string_view text) {
    return std::string(bytes_of_array<char16_t>(text));
}

/// Some seconds after 2001-09-09T01:46:40Z.
inline std::string some_time(int64_t later = 0) {
    return packed((1'000'000'000 + later + 11'644'473'600) * 10'000'000);
}

}  // namespace windrow
