#pragma once

#include "model/sink.h"

namespace windrow::formats {

void parse_pdf(const Input& input, Sink& sink);

}  // namespace windrow::formats
