#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/pages/artwork.h"

namespace windrow::formats {

struct PicturePlaces {
    /// The offset of each page's directory in a TIFF. Any other file has one page, at 0.
    std::vector<uint64_t> places;
    bool is_cut_short = false;
};

PicturePlaces find_picture_places(std::string_view file);

/// One page of an image file, upright and opaque. Throws Trouble if it cannot be decoded.
Artwork picture_artwork(std::string_view file, uint64_t place);

/// The picture as a JPEG or PNG, for a page of HTML. Empty if it cannot be decoded.
std::string as_plain_picture(std::string file);

}  // namespace windrow::formats
