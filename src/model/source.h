#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "model/content.h"

struct stat;

namespace windrow::inline model {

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
/// that it holds unless it is sliced; each later piece is the children in one slice. Any piece may hand some
/// of its work to other ranks, in packets, and each packet is a piece too.
struct SourceVersion {
    /// The job that began it. A source's newest whole version is the one that counts.
    uint64_t generation = 0;
    Stamp stamp;
    std::string custodian;
    /// 0 if it is not sliced.
    uint64_t slice_size = 0;
    /// A hash of the settings that decide which rows a piece yields.
    uint64_t settings = 0;
    /// A hash of the password file's stamp, which tells nothing of what is in it.
    uint64_t passwords = 0;
    /// `windrow ocr` worked on an earlier version, and what it recognised must not turn pending again.
    bool keeps_ocr = false;
    bool has_thumbnails = false;
    /// Of its dates that state none. Empty for UTC.
    std::string timezone = {};

    auto members() {
        return std::tie(generation, stamp, custodian, slice_size, settings, passwords, keeps_ocr,
                        has_thumbnails, timezone);
    }

    /// Packets aside.
    uint64_t pieces() const { return slice_size == 0 ? 1 : 1 + (stamp.size + slice_size - 1) / slice_size; }
    Slice slice(uint64_t piece) const { return {(piece - 1) * slice_size, piece * slice_size}; }
};

/// A number that no other rank or job of an index makes, for a packet or a bookmark. Later jobs make higher
/// ones.
constexpr uint64_t make_serial(uint64_t generation, uint64_t rank, uint64_t count) {
    return uint64_t{1} << 63 | generation << 42 | rank << 26 | count;
}

constexpr bool is_packet(uint64_t piece) {
    return piece >= make_serial(0, 0, 0);
}

/// How far the work on one item has come.
struct ItemProgress {
    uint64_t children = 0;
    uint64_t parts = 0;
    /// The state of its digests, if it is large.
    std::string hashing = {};

    auto members() { return std::tie(children, parts, hashing); }
};

/// How far a piece has come. Parsing is repeatable, so this is enough to go on from.
struct Bookmark {
    /// By this, a ledger entry names the one that it goes on from. 0 at the start of a piece.
    uint64_t serial = 0;
    /// The parcels of a packet that are done.
    uint64_t parcels = 0;
    /// For the item in hand, then for its child in hand, and so on down.
    std::vector<ItemProgress> levels;

    auto members() { return std::tie(serial, parcels, levels); }
};

/// What a piece of `windrow ocr` reads again, to replace its rows.
enum class Amends : uint8_t { nothing, inner_item, source };

/// A piece to do.
struct Piece {
    std::string source;
    SourceVersion version;
    uint64_t number = 0;
    Bookmark from;
    /// Nothing of this version is done, so its stamp and slicing are still open.
    bool is_new = false;
    Amends amends = Amends::nothing;

    auto members() { return std::tie(source, version, number, from, is_new, amends); }

    bool is_slice() const { return number > 0 && !is_packet(number); }
};

}  // namespace windrow::inline model
