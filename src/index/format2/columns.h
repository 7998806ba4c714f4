#pragma once

#include <vector>

#include "base/bytes.h"
#include "index/format/columns.h"

namespace windrow::index::format2 {

/// The list of columns in a user block of version 2.
inline std::vector<ColumnPlace> read_column_places(ByteReader& in) {
    std::vector<ColumnPlace> places;
    for (uint64_t left = in.varint(); left > 0; --left)
        places.push_back({std::string(in.counted()), in.varint(), in.varint()});
    return places;
}

/// A catalog of version 2 has all ones for a container that declares no number of children.
constexpr uint64_t undeclared_children = UINT64_MAX;

}  // namespace windrow::index::format2
