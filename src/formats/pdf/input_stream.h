#pragma once

#include <string_view>

#include "formats/pdf/mupdf.h"
#include "model/content.h"

namespace windrow::formats {

/// A range of the content and then `ending`, as a stream for MuPDF. Both must outlive it.
mupdf::Stream open_input_stream(const Content& content, Slice range, std::string_view ending);

}  // namespace windrow::formats
