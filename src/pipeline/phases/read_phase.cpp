#include "pipeline/phases/read_phase.h"

#include "base/local_zone.h"
#include "base/scratch.h"
#include "base/shared_files.h"
#include "base/stop.h"
#include "extract/source/source_reader.h"
#include "extract/walk/walker.h"
#include "index/read/thumbnails.h"
#include "model/parser_folder.h"
#include "pipeline/phases/late_ocr.h"
#include "pipeline/recovery/run_keeper.h"
#include "pipeline/recovery/trial.h"
#include "pipeline/schedule/crawler.h"
#include "pipeline/schedule/dispatcher.h"

namespace windrow::pipeline {
namespace {

/// Work that ends sooner is not worth sharing.
constexpr double seconds_before_sharing = 0.1;

class Reader : public extract::WalkHost {
  public:
    Reader(const Rank& rank, Dispatcher& dispatcher)
        : rank_(rank),
          settings_(rank.request.settings),
          dispatcher_(dispatcher),
          index_(rank.request.index,
                 {rank.state.generation, rank.state.segments, rank.request.settings.schema()}),
          crawler_(rank, index_, dispatcher),
          keeper_(rank.request, rank.state, rank.cluster.rank()),
          note_(rank.state.suspect_notes(), rank.state.name(rank.cluster.rank())),
          walker_(prepare_extraction(settings_, rank.state.parser_scratch()), rank.steering, *this),
          sources_(settings_.passwords, rank.state.parser_scratch()),
          late_ocr_(rank, index_, *this) {}

    ReadResult read() {
        try {
            if (rank_.cluster.is_first()) {
                crawler_.share_paths(rank_.request.inputs);
                if (!rank_.request.ocr_query.empty()) dispatcher_.add(plan_late_ocr(rank_));
            }
            while (const auto task = dispatcher_.next([this] { commit_if_due(); })) {
                throw_if_stopped();
                perform(unpack<Work>(task->bytes), task->copy);
            }
        } catch (const Stopped&) {
            // The checkpoint still stands, so the work unit in hand is committed as far as it came.
        }
        note_.clear();
        commit(stop_requested());
        return {keeper_.take_runs(), crawler_.unchanged()};
    }

    void add(const Row& row) override {
        Row kept = row;
        if (unit_->overlay != OcrOverlay::none && !row.is_text_chunk) {
            amended_ = row.item;
            if (const std::optional<RowRef> old = index_.find(row.item.id); old && row.thumbnails.empty())
                kept.thumbnails = index::stored_thumbnails(index_, *old);
        }
        keeper_.add(kept);
        if (!row.is_text_chunk) rank_.monitor.add({.items = 1});
    }

    void poll() override {
        throw_if_stopped();
        dispatcher_.help_serve();
        commit_if_due();
    }

    void note_progress(uint64_t bytes) override { note_bytes_done(std::min(bytes / 2, bytes_left_ / 2)); }

    void note_in_hand(const ItemId& id, const ItemProgress& progress) override { note_.set(id, progress); }

    bool is_deadly(const ItemId& id, const extract::WorkItem& work_item) override {
        const std::vector<Suspect>& suspects = rank_.state.suspects;
        const auto suspect = std::ranges::lower_bound(suspects, id, {}, &Suspect::id);
        if (suspect == suspects.end() || suspect->id != id) return false;
        extract::WorkItem accused = work_item;
        if (!work_item.is_part) {
            if (work_item.progress.children > suspect->children || work_item.progress.parts > suspect->parts)
                return false;
            accused.progress = {suspect->children, suspect->parts};
        }
        return fails_trial({settings_, rank_.steering, rank_.state.parser_scratch(), *unit_}, accused,
                           [this] { poll(); });
    }

    bool wants_work() override {
        // A file this many slices long would keep the job waiting if it were fed only once all else is done.
        constexpr uint64_t slices_in_huge_file = 128;
        // Spill files would put text in scratch.
        if (!settings_.schema().text) return false;
        const uint64_t size = unit_->number == 0 ? unit_->version.signature.size : 0;
        const uint64_t slice_size = settings_.extract.slice_size;
        if (size > slice_size)
            return dispatcher_.wants_task(size / slices_in_huge_file > slice_size ? Offer::always
                                                                                  : Offer::if_short);
        return on_unit_.seconds() > seconds_before_sharing && dispatcher_.wants_task(Offer::if_idle);
    }

    std::pair<uint64_t, std::string> name_spill() override {
        const uint64_t number = keeper_.make_serial();
        return {number, extract::spill_path(rank_.state.spills(), number)};
    }

    void hand_off(uint64_t spill, const Tags& needs) override {
        keeper_.note_handed_off(spill);
        const WorkUnit unit{.source = unit_->source, .version = unit_->version, .number = spill};
        const uint64_t size =
            needs.empty() ? 0 : File::open_to_read(extract::spill_path(rank_.state.spills(), spill)).size();
        dispatcher_.add({{pack(Work{.units = {unit}}), Task::Order::urgent, size, 1, needs}});
    }

    void share_slices(const Tags& needs) override {
        bytes_left_ = 0;
        const Work work{.kind = Work::Kind::slices, .units = {{unit_->source, unit_->version}}};
        const SourceVersion& version = unit_->version;
        dispatcher_.add(
            {{pack(work), Task::Order::by_weight, version.signature.size, version.units() - 1, needs}});
    }

    void share_pages(const extract::PageRange& pages, const Tags& needs) override {
        // Small shares end together, but each has to open the document.
        const uint64_t shares =
            std::min<uint64_t>(pages.end - pages.first, uint64_t{32} * rank_.cluster.size());
        const Work work{
            .kind = Work::Kind::pages, .paths = {unit_->source}, .pages = pages, .page_shares = shares};
        dispatcher_.add({{pack(work), Task::Order::urgent, 0, shares, needs}});
    }

    uint64_t add_unpacked(uint64_t bytes) override {
        return dispatcher_.reserve(std::string(extract::source_id(unit_->source).bytes()), bytes) + bytes;
    }

    bool was_recognised(const Item& item) override {
        const std::optional<RowRef> row = index_.find(item.id);
        return row && index_.status(*row) != Status::pending &&
               index_.item(*row).digests.sha256 == item.digests.sha256;
    }

  private:
    void perform(Work work, uint64_t copy) {
        switch (work.kind) {
            case Work::Kind::paths: crawler_.explore(std::move(work.paths)); break;
            case Work::Kind::keys: crawler_.list_objects(work.keys); break;
            case Work::Kind::slices: work.units.front().number = 1 + copy; [[fallthrough]];
            case Work::Kind::units: read_batch(std::move(work.units)); break;
            case Work::Kind::pages:
                rank_.monitor.note_source(work.paths.front());
                walker_.recognise_pages(work.pages, copy, work.page_shares);
                break;
            case Work::Kind::pending_items:
                late_ocr_.fetch(work.pending_items,
                                [this](Task task) { dispatcher_.add({std::move(task)}); });
        }
        rank_.monitor.note_source({});
    }

    void read_batch(std::vector<WorkUnit> units) {
        const Stopwatch on_batch;
        for (const WorkUnit& unit : units) sources_.expect(unit);
        for (size_t next = 0; next < units.size(); ++next) {
            if (const size_t spare = (units.size() - next) / 2; spare > 0 &&
                                                                on_batch.seconds() > seconds_before_sharing &&
                                                                dispatcher_.wants_task(Offer::if_idle)) {
                const std::span<const WorkUnit> given = std::span(units).last(spare);
                dispatcher_.add({{pack(Work{.units = {given.begin(), given.end()}})}});
                units.resize(units.size() - spare);
            }
            read(std::move(units[next]));
            poll();
        }
    }

    void read(WorkUnit given) {
        WorkUnit& unit = unit_.emplace(std::move(given));
        rank_.monitor.note_source(unit.source);
        set_local_zone(unit.version.timezone);
        on_unit_ = {};
        bytes_left_ = bytes_of_progress(unit);
        amended_.reset();
        keeper_.begin(unit);
        if (unit.is<SpilledItems>()) {
            walker_.walk_spill(
                unit,
                extract::await_spill(extract::spill_path(rank_.state.spills(), unit.number), Patience::full));
            keeper_.remove_at_commit(unit.number);
            if (unit.overlay == OcrOverlay::none || (amended_ && late_ocr_.accept(*amended_))) {
                keeper_.record_finished(unit);
            } else {
                keeper_.record(unit, {});
            }
        } else {
            read_file(unit);
        }
        unit_.reset();
        note_.clear();
    }

    void read_file(WorkUnit& unit) {
        // Opening an object can be stopped, and until the walk begins the checkpoint is the last work unit's.
        is_opening_ = true;
        extract::WorkItem file = sources_.open(unit);
        is_opening_ = false;
        const Tags needs = walker_.walk_file(unit, std::move(file), [&] { return sources_.close(unit); });
        if (needs.empty()) {
            keeper_.record_finished(unit);
            rank_.monitor.add({.files_done = unit.number == 0 ? 1U : 0U, .bytes_done = bytes_left_});
            return;
        }
        keeper_.record(unit, walker_.checkpoint());
        rank_.monitor.add({.bytes_found = bytes_of_progress(unit) - bytes_left_});
        dispatcher_.add(
            {{.bytes = pack(Work{.units = {unit}}), .weight = unit.version.signature.size, .needs = needs}});
    }

    void note_bytes_done(uint64_t bytes) {
        if (bytes == 0) return;
        bytes_left_ -= bytes;
        rank_.monitor.add({.bytes_done = bytes});
    }

    void commit_if_due() {
        if (keeper_.is_commit_due()) commit(true);
    }

    void commit(bool keeps_spills) {
        if (unit_ && !is_opening_) keeper_.record(*unit_, walker_.checkpoint());
        keeper_.commit(keeps_spills);
    }

    const Rank& rank_;
    const Settings& settings_;
    Dispatcher& dispatcher_;
    index::Index index_;
    Crawler crawler_;
    RunKeeper keeper_;
    InHandNote note_;
    extract::Walker walker_;
    extract::SourceReader sources_;
    LateOcr late_ocr_;

    std::optional<WorkUnit> unit_;
    bool is_opening_ = false;
    Stopwatch on_unit_;
    uint64_t bytes_left_ = 0;
    std::optional<Item> amended_;
};

void prepare_scratch(const Rank& rank) {
    const JobState& state = rank.state;
    set_scratch_folder(state.scratch_root);
    for (const std::string& folder : {state.spills(), state.suspect_notes(), state.parser_scratch()}) {
        // Rank 0 has made it, but this node may have cached that it is missing, or an earlier job's folder.
        if (is_on_shared_file_system(folder)) revalidate(folder);
        if (!await_file(folder)) throw Error(folder + " has vanished");
    }
    // No parser runs until rank 0 has given out the first task.
    if (rank.cluster.is_first()) remove_parser_folders(state.parser_scratch());
}

}  // namespace

ReadResult read_sources(const Rank& rank) {
    rank.monitor.begin_phase("reading", "Reading");
    prepare_scratch(rank);
    Dispatcher dispatcher(rank.cluster, rank.tags_of_ranks);
    ReadResult result = Reader(rank, dispatcher).read();
    const bool stopped_early = dispatcher.finish(stop_requested());
    result.total = rank.monitor.end_phase();
    result.stopped_early = rank.cluster.broadcast(stopped_early);
    return result;
}

}  // namespace windrow::pipeline
