#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "extract/source/s3/key_span.h"
#include "extract/walk/walk_host.h"
#include "index/read/index.h"
#include "model/work_unit.h"

namespace windrow::pipeline {

/// A task of phase 1. The copies of a task are its work unit's slices, or the shares of its pages.
struct Work {
    enum class Kind : uint8_t { paths, units, slices, pages, pending_items, keys };

    Kind kind = Kind::units;
    /// Files and folders to look at.
    std::vector<std::string> paths = {};
    std::vector<WorkUnit> units = {};
    extract::PageRange pages = {};
    uint64_t page_shares = 0;
    std::vector<RowRef> pending_items = {};
    extract::s3::KeySpan keys = {};

    auto members() { return std::tie(kind, paths, units, pages, page_shares, pending_items, keys); }
};

/// A sliced file's bytes count with its slices.
inline uint64_t bytes_of_progress(const WorkUnit& unit) {
    const uint64_t size = unit.version.signature.size;
    if (!unit.is<Slice>()) return unit.number == 0 && unit.version.slice_size == 0 ? size : 0;
    const Slice slice = unit.version.slice(unit.number);
    return std::min(slice.end, size) - slice.begin;
}

}  // namespace windrow::pipeline
