#pragma once

#include <tuple>

#include "index/read/index.h"

namespace windrow::search {

inline analysis::Fingerprint fingerprint_at(const index::Index& index, RowRef row) {
    return std::apply(&index::CatalogReader::fingerprint, index.segments()[row.segment].catalog(row.row));
}

inline ItemId family_at(const index::Index& index, RowRef row) {
    return std::apply(&index::CatalogReader::family, index.segments()[row.segment].catalog(row.row));
}

/// Valid until the index is next read.
inline std::string_view sketch_at(const index::Index& index, RowRef row) {
    return std::apply(&index::CatalogReader::sketch, index.segments()[row.segment].catalog(row.row));
}

}  // namespace windrow::search
