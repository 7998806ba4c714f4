#pragma once

#include <string>
#include <string_view>
#include <vector>

// The lists of strings in Word 97 and later.
namespace windrow::formats::ole {

std::vector<std::string> read_string_table(std::string_view table);

struct DropDown {
    std::vector<std::string> entries;
    size_t chosen = 0;
};

/// From a field's record in the data stream. Other kinds of field have no entries.
DropDown read_drop_down(std::string_view record);

}  // namespace windrow::formats::ole
