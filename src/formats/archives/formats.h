#pragma once

#include "model/sink.h"

namespace windrow {

void parse_rar(const Input& input, Sink& sink);

}  // namespace windrow
