#pragma once

#include "model/sink.h"

namespace windrow::formats {

/// Reads a $I file or an INFO2.
void parse_recycle_index(const Input& input, Sink& sink);

/// Runs `parse`, and gives each child that lies in a Recycle Bin its original name. Only if there is such a
/// child does it run `parse` again, to read the bin's index files, which may come later.
void parse_with_recycle_bins(Parse parse, const Input& input, Sink& sink);

}  // namespace windrow::formats
