#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "model/content.h"

struct stat;

namespace windrow {

/// A folder that holds this file is a Windrow index.
constexpr std::string_view index_marker = "windrow-index";

/// Tells one state of a file from another without reading it.
struct Stamp {
    uint64_t size = 0;
    int64_t modified = 0;
    /// Catches an edit that restored the modification time.
    int64_t changed = 0;
    /// The S_IFMT bits of its mode.
    uint32_t file_type = 0;

    static Stamp of(const struct stat& status);
    bool operator==(const Stamp&) const = default;
    auto members() { return std::tie(size, modified, changed, file_type); }
};

/// One indexing of a top-level file. Its work is done in pieces: piece 0 is the file's own item, with all
/// that it holds unless it is sliced; each later piece is the children in one slice.
struct SourceVersion {
    /// The job that began it. A source's newest whole version is the one that counts.
    uint64_t generation = 0;
    Stamp stamp;
    std::string custodian;
    /// 0 if it is not sliced.
    uint64_t slice_size = 0;
    /// A hash of the settings that decide which rows a piece yields.
    uint64_t settings = 0;

    auto members() { return std::tie(generation, stamp, custodian, slice_size, settings); }

    uint64_t pieces() const { return slice_size == 0 ? 1 : 1 + (stamp.size + slice_size - 1) / slice_size; }
    Slice slice(uint64_t piece) const { return {(piece - 1) * slice_size, piece * slice_size}; }
};

/// How far the work on one item has come.
struct ItemProgress {
    uint64_t children = 0;
    uint64_t parts = 0;

    auto members() { return std::tie(children, parts); }
};

/// How far a piece has come. Parsing is repeatable, so this is enough to go on from.
struct Bookmark {
    uint64_t rows = 0;
    /// For the file, then for its child in hand, and so on down.
    std::vector<ItemProgress> levels;

    auto members() { return std::tie(rows, levels); }
};

/// A piece to do.
struct Piece {
    std::string source;
    SourceVersion version;
    uint64_t number = 0;
    Bookmark from;
    /// Nothing of this version is done, so its stamp and slicing are still open.
    bool is_new = false;

    auto members() { return std::tie(source, version, number, from, is_new); }
};

}  // namespace windrow
