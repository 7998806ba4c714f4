#pragma once

#include "model/sink.h"

namespace windrow::formats {

void parse_chm(const Input& input, Sink& sink);

}  // namespace windrow::formats
