#pragma once

#include "model/sink.h"

namespace windrow {

/// All that a parser process does with an item of a refined type.
void read_item(const Input& input, Sink& sink);

}  // namespace windrow
