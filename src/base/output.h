#pragma once

#include <string_view>

// Standard output. A failed write throws, so that a cut result is never taken for a whole one.
namespace windrow::inline base {

void print(std::string_view bytes);
void print_line(std::string_view line);
void finish_output();
bool output_is_terminal();

}  // namespace windrow::inline base
