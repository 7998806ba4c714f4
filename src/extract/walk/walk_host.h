#pragma once

#include <cstdint>
#include <string>

#include "extract/walk/steering.h"
#include "extract/walk/work_item.h"

namespace windrow::extract {

/// Some pages of the one item in a spill file, to read for the rank that has the whole item.
struct PageRange {
    std::string spill;
    std::string identity;
    uint64_t first = 0;
    uint64_t end = 0;
    /// Otherwise their typed text is wanted.
    bool is_for_ocr = false;

    auto members() { return std::tie(spill, identity, first, end, is_for_ocr); }
};

/// Takes the rows that a walk makes.
class RowSink {
  public:
    virtual ~RowSink() = default;

    virtual void add(const Row& row) = 0;
    /// Whether the index already holds this item with the same bytes, and not as pending.
    virtual bool was_recognised(const Item& /*item*/) { return false; }
};

/// Follows a walk, so that a job can resume it after a stop or a crash.
class Checkpointer {
  public:
    virtual ~Checkpointer() = default;

    /// The walk is at a place where its progress covers all that it has added or handed off, so a checkpoint
    /// may be taken. Throws Stopped if the job is to stop.
    virtual void poll() = 0;
    /// A rough measure of the way through a large file.
    virtual void note_progress(uint64_t /*bytes*/) {}
    /// An exact measure, for a top-level file: no more than this many of its bytes are still to be read.
    virtual void note_bytes_left(uint64_t /*bytes*/) {}
    /// Names the item that the next job should retry in isolation if the rank dies now.
    virtual void note_in_hand(const ItemId& id, const ItemProgress& progress) = 0;
    /// Whether the work item was in hand, under that id, when a rank died, and kills an isolated retry too.
    virtual bool is_poison(const ItemId& /*id*/, const WorkItem& /*work_item*/) { return false; }
};

/// Passes parts of a work unit to other ranks. The defaults are those of a process that works alone.
class WorkSharer {
  public:
    virtual ~WorkSharer() = default;

    /// Whether other ranks are short of work.
    virtual bool wants_work() { return false; }
    /// A new spill file's serial and path.
    virtual std::pair<uint64_t, std::string> name_spill() = 0;
    /// Makes a finished spill file a work unit for a rank with these tags.
    virtual void hand_off(uint64_t spill, const Tags& needs) = 0;
    /// The work unit's file has just been cut into slices.
    virtual void share_slices(uint64_t /*slice_size*/, const Tags& /*needs*/) {}
    virtual void share_pages(const PageRange& /*pages*/, const Tags& /*needs*/) {}
    /// Adds to the bytes that all ranks have unpacked from the work unit's source, and returns the total.
    virtual uint64_t add_unpacked(uint64_t /*bytes*/) { return 0; }
};

/// What a walk needs of the process that it runs in.
struct WalkHost {
    RowSink& rows;
    Checkpointer& checkpointer;
    WorkSharer& sharer;
};

}  // namespace windrow::extract
