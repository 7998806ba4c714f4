#pragma once

#include "model/sink.h"

namespace windrow::formats {

/// Gives the runs of UTF-8 and UTF-16 text among bytes of any format as one body value, a line each.
void give_readable_strings(const Input& input, Sink& sink);

/// The same, as the last step of a parse that has given no body. Such a scan reports its progress to
/// Sink::note_scanned, and resumes at Input::scanned.
void end_with_readable_strings(const Input& input, Sink& sink);

}  // namespace windrow::formats
