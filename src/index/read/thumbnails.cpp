#include "index/read/thumbnails.h"

#include "base/bytes.h"

namespace windrow::index {

std::string_view stored_thumbnails(const Index& index, RowRef item) {
    return std::apply(&CatalogReader::thumbnails, index.segments()[item.segment].catalog(item.row));
}

size_t count_thumbnails(const Index& index, RowRef item) {
    size_t images = 0;
    for (ByteReader in(stored_thumbnails(index, item)); !in.done(); in.counted()) ++images;
    return images / 2;
}

std::string read_thumbnail(const Index& index, RowRef item, ThumbnailSize size, size_t page) {
    for (ByteReader in(stored_thumbnails(index, item)); !in.done(); --page) {
        const std::string_view small = in.counted();
        const std::string_view large = in.counted();
        if (page == 0) return std::string(size == ThumbnailSize::small || large.empty() ? small : large);
    }
    return {};
}

}  // namespace windrow::index
