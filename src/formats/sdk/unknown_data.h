#pragma once

#include "model/sink.h"

namespace windrow::formats {

/// Runs `parse`. If the job carves and the item is data of unknown type, the files in it follow.
void parse_and_carve(Parse parse, const Input& input, Sink& sink);

}  // namespace windrow::formats
