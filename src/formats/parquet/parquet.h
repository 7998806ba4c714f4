#pragma once

#include "model/sink.h"

namespace windrow::formats {

/// Gives each row as a line of JSON. It holds one page of each column at a time.
void parse_parquet(const Input& input, Sink& sink);

}  // namespace windrow::formats
