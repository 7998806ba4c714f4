#pragma once

#include <string_view>

#include "model/sink.h"

namespace windrow::formats {

/// No file has this type: it asks the ole module for only the objects and macros in a compound file.
constexpr std::string_view ole_parts_type = "application/x-windrow-ole-parts";

/// As parse_as_typed. But some compound files are read by a library that skips their embedded objects and
/// macros, and of those it gives these first.
void parse_with_ole_parts(const Input& input, Sink& sink);

}  // namespace windrow::formats
