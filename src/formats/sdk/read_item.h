#pragma once

#include "model/sink.h"

namespace windrow::formats {

/// All that a parser process does with an item of a refined type: it runs the user's converter or else the
/// format, and falls back on the readable strings of what neither can parse.
void read_item(const Input& input, Sink& sink);

}  // namespace windrow::formats
