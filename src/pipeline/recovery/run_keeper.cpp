#include "pipeline/recovery/run_keeper.h"

#include <fmt/core.h>

#include <cassert>

#include "base/activity.h"
#include "base/error.h"
#include "base/serial.h"
#include "base/shared_files.h"
#include "extract/walk/spill_file.h"
#include "index/format/places.h"

namespace windrow::pipeline {
namespace {

/// What a run may take of a rank's budget. The rest is for MPI, parsers and the items in hand.
size_t run_memory(uint64_t budget) {
    constexpr uint64_t reserved = uint64_t{96} << 20;
    return std::min<uint64_t>((budget - reserved) * 7 / 8, index::Sorter::largest_memory);
}

void sync_unless_gone(const std::string& path) {
    try {
        File::open_to_read(path).sync();
    } catch (const SystemError& error) {
        // The rank that did the spill file has committed it.
        if (!is_absence(error.code())) throw;
    }
}

}  // namespace

uint64_t RunKeeper::make_serial() {
    return windrow::make_serial(state_.generation, rank_, ++serials_);
}

void RunKeeper::begin(const WorkUnit& unit, const std::string& readers) {
    if (!run_) uncommitted_ = {};
    unit_ = &unit;
    recorded_ = unit.start();
    entry_ = {.follows = unit.from.serial, .readers = readers};
}

index::RunBuilder& RunKeeper::run() {
    if (!run_)
        run_.emplace(request_.index, fmt::format("{}-{:04}", state_.name(rank_), runs_.size()),
                     request_.settings.schema());
    return *run_;
}

void RunKeeper::add(const Row& row) {
    const Doing doing(Activity::indexing);
    if (state_.places.moves.empty()) {
        run().add(row);
    } else {
        Item item = row.item;
        item.source = index::recorded_path(state_.places.moves, std::move(item.source));
        run().add({item, row.is_text_chunk, row.document, row.thumbnails});
    }
    ++entry_.rows;
    if (!row.is_text_chunk) entry_.note(row.item.outcome.status);
}

void RunKeeper::note_handed_off(uint64_t spill) {
    entry_.spills.push_back(spill);
    spills_handed_off_.push_back(spill);
}

void RunKeeper::record(UnitProgress progress) {
    recorded_.slice_size = progress.slice_size;
    Checkpoint& reached = progress.checkpoint;
    const auto is_begun = [](const ItemProgress& level) { return pack(level) != pack(ItemProgress()); };
    // An item that is only just in hand is no progress.
    while (!reached.levels.empty() && !is_begun(reached.levels.back())) reached.levels.pop_back();
    reached.serial = recorded_.checkpoint.serial;
    if (entry_.rows == 0 && entry_.spills.empty() && pack(reached) == pack(recorded_.checkpoint)) return;
    reached.serial = make_serial();
    entry_.reached = recorded_.checkpoint = std::move(reached);
    add_entry();
    entry_ = {.follows = recorded_.checkpoint.serial, .readers = entry_.readers};
}

void RunKeeper::record_finished(const UnitProgress& progress) {
    recorded_.slice_size = progress.slice_size;
    entry_.finished = true;
    add_entry();
}

WorkUnit RunKeeper::rest() const {
    WorkUnit rest = *unit_;
    rest.version.slice_size = recorded_.slice_size;
    rest.from = recorded_.checkpoint;
    rest.is_new &= rest.from.serial == 0;
    return rest;
}

void RunKeeper::add_entry() {
    assert(unit_ != nullptr);
    entry_.version = unit_->version;
    entry_.version.slice_size = recorded_.slice_size;
    entry_.unit = unit_->number;
    entry_.overlay = unit_->overlay;
    run().add(index::recorded_path(state_.places.moves, unit_->source), entry_);
}

bool RunKeeper::is_run_full() const {
    return run_->peak_memory() >= run_memory(request_.settings.memory);
}

bool RunKeeper::is_commit_due() const {
    const Settings& settings = request_.settings;
    // Several runs to a segment, so that segments come out nearly full.
    const uint64_t most_words = settings.segment_words / 8;
    return uncommitted_.seconds() >= static_cast<double>(settings.commit_seconds) ||
           (run_ && (is_run_full() || run_->words() + run_->rows() >= most_words));
}

void RunKeeper::commit(bool keeps_spills) {
    uncommitted_ = {};
    if (!run_) return;
    const Doing doing(Activity::committing);
    // The run says that these are another work unit's work, so they must outlast a loss of power as it does.
    if (keeps_spills && !spills_handed_off_.empty()) {
        for (const uint64_t spill : spills_handed_off_)
            sync_unless_gone(extract::spill_path(state_.spills(), spill));
        sync_folder(state_.spills());
    }
    spills_handed_off_.clear();
    const index::RunSummary& run =
        runs_.emplace_back(std::move(*run_).commit(state_.scratch(), is_run_full()));
    run_.reset();
    note_disk_taken(run.stream_size + run.record.text.size + run.record.catalog.size);
    for (const uint64_t spill : std::exchange(spills_done_, {}))
        extract::remove_spill(extract::spill_path(state_.spills(), spill));
}

}  // namespace windrow::pipeline
