#pragma once

#include <tuple>

#include "index/read/index.h"

namespace windrow {

inline Fingerprint fingerprint_at(const Index& index, RowRef row) {
    return std::apply(&CatalogReader::fingerprint, index.segments()[row.segment].catalog(row.row));
}

inline ItemId family_at(const Index& index, RowRef row) {
    return std::apply(&CatalogReader::family, index.segments()[row.segment].catalog(row.row));
}

/// Valid until the index is next read.
inline std::string_view sketch_at(const Index& index, RowRef row) {
    return std::apply(&CatalogReader::sketch, index.segments()[row.segment].catalog(row.row));
}

}  // namespace windrow
