#include "search/match/cursor.h"

#include <stdexcept>

namespace windrow::search {

void Cursor::collect(uint32_t end, Batch& batch) {
    size_t size = 0;
    for (; doc_ < end && size < batch.wanted; doc_ = advance(doc_ + 1)) {
        if (!matches()) continue;
        batch.docs[size] = doc_;
        batch.scores[size++] = score();
    }
    batch.size = size;
}

void Cursor::find_extents(const TextWindow&, bool, Extents&) {
    throw std::logic_error("a query without positions was asked where it matches");
}

}  // namespace windrow::search
