#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "model/source.h"

namespace windrow::inline model {

/// A number that no other rank or job of an index makes, for a spill file or a checkpoint. Later jobs make
/// higher ones.
constexpr uint64_t make_serial(uint64_t generation, uint64_t rank, uint64_t count) {
    return uint64_t{1} << 63 | generation << 42 | rank << 26 | count;
}

/// A place in the scan of an item for strings at which one text chunk ends, so the scan can start again
/// there.
struct RestartPoint {
    uint64_t offset = 0;
    /// The number and first line of the next chunk. The number is 0 if the scan has found no text yet.
    uint64_t part = 0;
    uint64_t first_line = 0;

    auto members() { return std::tie(offset, part, first_line); }
};

/// How far the work on one item has come.
struct ItemProgress {
    uint64_t children = 0;
    uint64_t parts = 0;
    /// The state of its digests, if it is large.
    std::string hashing = {};
    RestartPoint restart = {};

    auto members() { return std::tie(children, parts, hashing, restart); }
};

/// A place within a work unit. Parsing is repeatable, so this is enough to resume from.
struct Checkpoint {
    /// A journal entry names the checkpoint that it continues by this number. 0 at the start of a work unit.
    uint64_t serial = 0;
    /// The number of a spill file's work items that are done.
    uint64_t work_items = 0;
    /// For the item in hand, then for its child in hand, and so on down.
    std::vector<ItemProgress> levels;

    auto members() { return std::tie(serial, work_items, levels); }
};

/// All that changes while a work unit is done.
struct UnitProgress {
    Checkpoint checkpoint;
    /// The version's slice size, which is decided only once the file's type is known.
    uint64_t slice_size = 0;
};

/// An OCR overlay is a work unit of `windrow ocr`: it reads one item again, and its rows replace that item's.
/// This says which item.
enum class OcrOverlay : uint8_t { none, inner_item, source };

/// The item of a top-level file, with all that it holds unless the file is sliced.
struct TopLevelItem {};

/// The work items that another work unit has written to a spill file.
struct SpilledItems {
    uint64_t serial = 0;
};

/// Work that one rank does from start to end, and that the journal accounts for. It does not change
/// meanwhile.
struct WorkUnit {
    /// A Slice stands for the children that start in those bytes of the file.
    using Extent = std::variant<TopLevelItem, Slice, SpilledItems>;

    std::string source;
    SourceVersion version;
    /// The extent as the journal stores it: 0, the number of a slice from 1, or a spill file's serial.
    uint64_t number = 0;
    /// Where the work starts.
    Checkpoint from;
    /// Nothing of this version is done, so it takes the signature that the file has when it is opened.
    bool is_new = false;
    OcrOverlay overlay = OcrOverlay::none;

    auto members() { return std::tie(source, version, number, from, is_new, overlay); }

    Extent extent() const {
        if (number == 0) return TopLevelItem();
        return number < make_serial(0, 0, 0) ? Extent(version.slice(number)) : SpilledItems{number};
    }
    template <class Alternative>
    bool is() const {
        return std::holds_alternative<Alternative>(extent());
    }
    /// Requires is<Alternative>().
    template <class Alternative>
    Alternative as() const {
        return std::get<Alternative>(extent());
    }

    UnitProgress start() const { return {from, version.slice_size}; }
};

}  // namespace windrow::inline model
