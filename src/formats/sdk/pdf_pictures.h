#pragma once

#include <string_view>

namespace windrow::formats {

/// How the `thumbnails` module reaches the `pdf` module. A parse of a PDF as this type gives a child for each
/// page below Input::slice.end: a PPM file of the size of a large thumbnail.
constexpr std::string_view pdf_pictures_type = "application/x-windrow-pdf-pictures";

}  // namespace windrow::formats
