#pragma once

#include <cstdint>
#include <set>
#include <string_view>

#include "formats/sdk/style_sheet.h"

// The styles and lists of Word 97 and later. Their names in the style sheet are their numbers.
namespace windrow::formats::ole {

void read_styles(std::string_view table, StyleSheet& sheet);
/// `lists` must run on past its stated size, where its levels are.
void read_lists(std::string_view lists, std::string_view overrides, StyleSheet& sheet);
/// Notes the styles and lists that paragraphs use, and where in `document` each dropped capital's ends.
void read_paragraphs(std::string_view document, std::string_view page_table, StyleSheet& sheet,
                     std::set<uint64_t>& drop_cap_ends);

}  // namespace windrow::formats::ole
