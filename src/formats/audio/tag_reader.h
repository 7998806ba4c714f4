#pragma once

#include <tfile.h>

#include "formats/audio/tags.h"

namespace windrow::formats {

/// Adds every tag that the file has, also where it has several kinds.
void read_tags(TagLib::File& file, MediaTags& tags);

}  // namespace windrow::formats
