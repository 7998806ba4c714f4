#pragma once

#include "model/sink.h"

namespace windrow::formats {

/// A file bound to its time stamps, as in RFC 5544.
void parse_time_stamped(const Input& input, Sink& sink);

}  // namespace windrow::formats
