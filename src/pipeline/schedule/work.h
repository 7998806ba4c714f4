#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "extract/source/s3/key_span.h"
#include "extract/walk/walk_host.h"
#include "index/read/index.h"
#include "model/source.h"

namespace windrow::pipeline {

/// A task of phase 1. The copies of a task are its piece's slices, or the shares of its pages.
struct Work {
    enum class Kind : uint8_t { paths, pieces, slices, pages, pending_items, keys };

    Kind kind = Kind::pieces;
    /// Files and folders to look at.
    std::vector<std::string> paths = {};
    std::vector<Piece> pieces = {};
    extract::PageRange pages = {};
    uint64_t page_shares = 0;
    std::vector<RowRef> pending_items = {};
    extract::s3::KeySpan keys = {};

    auto members() { return std::tie(kind, paths, pieces, pages, page_shares, pending_items, keys); }
};

/// A sliced file's bytes count with its slices.
inline uint64_t bytes_of_progress(const Piece& piece) {
    const uint64_t size = piece.version.stamp.size;
    if (!piece.is_slice()) return piece.number == 0 && piece.version.slice_size == 0 ? size : 0;
    const Slice slice = piece.version.slice(piece.number);
    return std::min(slice.end, size) - slice.begin;
}

}  // namespace windrow::pipeline
