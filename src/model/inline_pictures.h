#pragma once

#include <cstdint>
#include <string>

namespace windrow::inline model {

/// The value of Field::header by which a message says that its body shows the child with this locator.
/// A message cannot forge it, as a header that is kept always has a colon.
inline std::string inline_picture_header(uint64_t locator) {
    return "Inline picture " + std::to_string(locator);
}

}  // namespace windrow::inline model
