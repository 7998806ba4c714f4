#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "index/read/index.h"

// An item's thumbnails lie in the catalog: for each page a small JPEG and a large one, each after its size.
// The large one is empty if the picture is no larger than the small one.
namespace windrow::index {

enum class ThumbnailSize : uint8_t { small, large };

/// The pages that have them.
size_t count_thumbnails(const Index& index, RowRef item);

/// A JPEG; empty if there is none. Pages count from 0.
std::string read_thumbnail(const Index& index, RowRef item, ThumbnailSize size, size_t page = 0);

}  // namespace windrow::index
