#pragma once

#include <string>
#include <string_view>

namespace windrow::formats::ole {

/// The captions, values, tips and names of the Microsoft Forms controls anywhere in `stream`, a line each.
std::string form_text(std::string_view stream);

}  // namespace windrow::formats::ole
