#include "index/read/thumbnails.h"

#include "base/bytes.h"

namespace windrow::index {

size_t count_thumbnails(const Index& index, RowRef item) {
    size_t images = 0;
    const std::string stored = index.thumbnails(item);
    for (ByteReader in(stored); !in.done(); in.counted()) ++images;
    return images / 2;
}

std::string read_thumbnail(const Index& index, RowRef item, ThumbnailSize size, size_t page) {
    const std::string stored = index.thumbnails(item);
    for (ByteReader in(stored); !in.done(); --page) {
        const std::string_view small = in.counted();
        const std::string_view large = in.counted();
        if (page == 0) return std::string(size == ThumbnailSize::small || large.empty() ? small : large);
    }
    return {};
}

}  // namespace windrow::index
