#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "extract/digest/hashing.h"
#include "extract/identify/known_set.h"
#include "extract/sandbox/pool.h"
#include "extract/walk/extract_settings.h"
#include "extract/walk/feeder.h"
#include "extract/walk/item_text.h"
#include "extract/walk/spool.h"
#include "extract/walk/walk_host.h"

namespace windrow::extract {

/// Does a work unit: parses an item and all inside it, and gives their rows. While other ranks are short of
/// work, they get children and parts of text in spill files; the rows are the same wherever they are made.
class Walker {
  public:
    Walker(ExtractSettings settings, Steering steering, WalkHost& host);

    /// For a top-level file's own work unit, or one of its slices. It may cut a new work unit's version into
    /// slices. `last_check` can name trouble once the file is read. Returns the tags that this rank lacks to
    /// go on.
    Tags walk_file(WorkUnit& unit, WorkItem file, const std::function<Outcome()>& last_check);
    void walk_spill(WorkUnit& unit, SpillReader reader);
    /// Takes share number `share` of `shares`, counting from the last page.
    void recognise_pages(const PageRange& pages, uint64_t share, uint64_t shares);

    /// How far the work unit has come. It first hands off the spill file that is being filled.
    Checkpoint checkpoint();

  private:
    class Visit;

    struct Level {
        explicit Level(const ExtractSettings& settings)
            : text(settings.formats.schema, settings.part_size), child(settings.formats.scratch) {}

        /// The one that has its item, or had it last.
        const ParserProcess* parser = nullptr;
        ItemText text;
        Spool child;
        std::optional<Hashing> hashing;
    };

    void start(WorkUnit& unit);
    Level& level(size_t number);
    /// Does a child or a work item from a spill file, or has another rank do it.
    void deliver(WorkItem work_item, size_t level_number, bool may_feed);
    /// Unless the next free parser has done so, has it parse this record together with those that follow.
    void parse_ahead(const Input& record, size_t level_number);
    /// Gives the row of a text chunk from a spill file.
    void add_part(const WorkItem& part);
    /// Throws Trouble (limit) if the bytes unpacked in this work unit would pass `ceiling`, or the source its
    /// own.
    void charge(uint64_t bytes, uint64_t ceiling);
    uint64_t allowance_for(uint64_t size) const;

    ExtractSettings settings_;
    Steering steering_;
    WalkHost& host_;
    Feeder feeder_;
    std::unique_ptr<const KnownSet> known_ = open_known_set(settings_.known);
    Digester digester_;
    std::deque<Level> levels_;
    ParserPool parsers_;
    Thumbnailer thumbnailer_;

    WorkUnit* unit_ = nullptr;
    std::optional<SpillReader> spill_;
    Checkpoint checkpoint_;
    uint64_t unpacked_ = 0;
    uint64_t unpacked_and_shared_ = 0;
    bool is_source_exhausted_ = false;
};

}  // namespace windrow::extract
