#include "apps/known/hash_sources.h"
#include "index/read/index.h"
#include "search/relations/copies.h"

namespace windrow::apps {

void add_index(const std::string& path, KnownSetWriter& set) {
    const index::Index index(path);
    index.for_each_item([&](RowRef row) {
        if (const Item item = index.item(row); analysis::has_whole_bytes(item))
            set.add(item.digests.sha256.bytes());
    });
}

}  // namespace windrow::apps
