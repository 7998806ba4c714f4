#pragma once

#include "model/sink.h"

namespace windrow {

void parse_chm(const Input& input, Sink& sink);

}  // namespace windrow
