#pragma once

#include "model/sink.h"

namespace windrow {

/// No file has this type. Asked for it, a parser gives only the readable strings.
constexpr std::string_view strings_type = "application/x-windrow-strings";

/// All that a parser process does with an item of a refined type: it runs the user's converter or else the
/// format, and falls back on the readable strings of what neither can parse.
void read_item(const Input& input, Sink& sink);

}  // namespace windrow
