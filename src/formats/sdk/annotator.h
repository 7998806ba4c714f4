#pragma once

#include "model/sink.h"

namespace windrow::formats {

/// Parses an item, shows its text to the job's annotator, and gives the answers as fields.
/// The annotator starts when it is first needed, and stays for as long as the process, or until it fails.
void annotate(const Input& input, Sink& sink, Parse parse);

}  // namespace windrow::formats
