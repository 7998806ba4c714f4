#pragma once

#include <string>

#include "base/file.h"
#include "model/sink.h"

namespace windrow::formats {

/// In an E01 the table of chunks follows them, so libewf finds none in a section that is cut short.
/// If the segment ends so, this writes a copy with a table of its whole chunks, and returns true.
bool mend_cut_segment(const File& segment, const std::string& copy_path, Sink& sink);

}  // namespace windrow::formats
