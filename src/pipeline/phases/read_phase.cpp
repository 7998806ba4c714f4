#include "pipeline/phases/read_phase.h"

#include "base/local_zone.h"
#include "base/scratch.h"
#include "base/shared_files.h"
#include "base/stop.h"
#include "extract/source/source_reader.h"
#include "extract/walk/walker.h"
#include "model/parser_folder.h"
#include "pipeline/phases/ocr_overlays.h"
#include "pipeline/recovery/earlier_items.h"
#include "pipeline/recovery/isolated_retry.h"
#include "pipeline/recovery/run_keeper.h"
#include "pipeline/schedule/crawler.h"
#include "pipeline/schedule/rank_sharer.h"

namespace windrow::pipeline {
namespace {

/// Adds the rows of a walk to the rank's run.
class RunSink final : public extract::RowSink {
  public:
    RunSink(const index::Index& index, RunKeeper& keeper, Monitor& monitor)
        : index_(index), earlier_(index), keeper_(keeper), monitor_(monitor) {}

    void add(const Row& row) override {
        Row kept = row;
        std::string old_thumbnails;
        const WorkUnit& unit = keeper_.unit();
        if (unit.overlay != OcrOverlay::none && !row.is_text_chunk) overlaid_ = row.item;
        // An item that is read again keeps its thumbnails, also if this job makes none.
        if ((unit.overlay != OcrOverlay::none || unit.version.keeps_ocr) && !row.is_text_chunk &&
            row.thumbnails.empty()) {
            if (const std::optional<RowRef> old = earlier_.find(row.item))
                kept.thumbnails = old_thumbnails = index_.thumbnails(*old);
        }
        keeper_.add(kept);
        if (!row.is_text_chunk) monitor_.add({.items = 1});
    }

    bool was_recognised(const Item& item) override {
        const std::optional<RowRef> row = earlier_.find(item);
        return row && index_.status(*row) != Status::pending;
    }

    /// After an OCR overlay: the item that it has read again, if it came that far.
    std::optional<Item> take_overlaid() { return std::exchange(overlaid_, std::nullopt); }

  private:
    const index::Index& index_;
    EarlierItems earlier_;
    RunKeeper& keeper_;
    Monitor& monitor_;
    std::optional<Item> overlaid_;
};

extract::ExtractSettings prepare_reading(const Rank& rank) {
    // Each parser gets a copy of the list.
    constexpr size_t most_whole_folders = 256;
    const JobRequest& request = rank.request;
    extract::ExtractSettings extract = prepare_extraction(request.settings, rank.state.parser_scratch());
    if (request.settings.include.empty() && request.settings.exclude.empty() &&
        request.inputs.size() <= most_whole_folders)
        extract.formats.whole_folders = request.inputs;
    return extract;
}

/// Does one rank's tasks, and commits its runs with a checkpoint of the work unit in hand.
class Reader final : private extract::Checkpointer {
  public:
    Reader(const Rank& rank, Dispatcher& dispatcher)
        : rank_(rank),
          settings_(rank.request.settings),
          dispatcher_(dispatcher),
          index_(rank.request.index, rank.manifest()),
          crawler_(rank, index_, dispatcher),
          keeper_(rank.request, rank.state, rank.cluster.rank()),
          note_(rank.state.in_hand_notes(), rank.state.name(rank.cluster.rank())),
          rows_(index_, keeper_, rank.monitor),
          sharer_(rank, dispatcher, keeper_),
          walker_(prepare_reading(rank), rank.steering, {rows_, *this, sharer_}),
          sources_(settings_.passwords, rank.state.parser_scratch(),
                   rank.request.kind == JobKind::migrate ? &index_ : nullptr, rank.state.places.moves),
          overlays_(rank, index_, {rows_, *this, sharer_}) {}

    void run(PhaseResults& results) {
        try {
            if (rank_.cluster.is_first()) {
                crawler_.share_paths(rank_.request.inputs);
                if (rank_.request.kind == JobKind::ocr) dispatcher_.add(plan_ocr_overlays(rank_));
                if (rank_.request.kind == JobKind::migrate) {
                    for (const KeyRange& keys : index::share_journal(index_, SIZE_MAX))
                        dispatcher_.add(
                            {{pack_work(ListOutdated{keys.first, keys.end}), Task::Order::explores}});
                }
            }
            while (const auto task = dispatcher_.next([this] { commit_if_due(); })) {
                throw_if_stopped();
                std::visit([&](auto&& work) { perform(std::move(work), task->copy); },
                           unpack_work(task->bytes));
                rank_.monitor.note_source({});
            }
        } catch (const Stopped&) {
            // The walker keeps its progress, so the work unit in hand is committed as far as it came.
        }
        note_.clear();
        commit(stop_requested());
        results.runs = keeper_.take_runs();
        results.unchanged = crawler_.unchanged();
        results.summary.outdated = crawler_.files_outdated();
    }

  private:
    void poll() override {
        throw_if_stopped();
        dispatcher_.help_serve();
        commit_if_due();
    }

    void note_progress(uint64_t bytes) override {
        note_bytes_left(bytes_left() - std::min(bytes, bytes_left()) / 2);
    }

    void note_bytes_left(uint64_t bytes) override {
        if (bytes < bytes_left())
            rank_.monitor.add({.bytes_done = std::exchange(bytes_left_, bytes) - bytes});
    }

    void note_in_hand(const ItemId& id, const ItemProgress& progress) override { note_.set(id, progress); }

    bool is_poison(const ItemId& id, const extract::WorkItem& work_item) override {
        const std::vector<ItemInHand>& notes = rank_.state.in_hand_at_crash;
        const auto note = std::ranges::lower_bound(notes, id, {}, &ItemInHand::id);
        if (note == notes.end() || note->id != id) return false;
        extract::WorkItem retried = work_item;
        if (!work_item.is_part) {
            if (work_item.progress.children > note->children || work_item.progress.parts > note->parts)
                return false;
            retried.progress = {note->children, note->parts, work_item.progress.hashing, note->restart};
        }
        return dies_in_isolation({settings_, rank_.steering, rank_.state.parser_scratch(), unit_}, retried,
                                 [this] { poll(); });
    }

    void perform(ListPaths work, uint64_t) { crawler_.explore(std::move(work.paths)); }
    void perform(const extract::s3::KeySpan& keys, uint64_t) { crawler_.list_objects(keys); }
    void perform(const ListOutdated& work, uint64_t) {
        crawler_.list_outdated({work.first_key, work.end_key});
    }
    void perform(ReadUnits work, uint64_t) { read_batch(std::move(work.units)); }
    void perform(const ReadSlices& work, uint64_t copy) {
        read_batch({{work.source, work.version, 1 + copy}});
    }

    void perform(const ReadPages& work, uint64_t copy) {
        rank_.monitor.note_source(work.source);
        walker_.read_shared_pages(work.pages, copy, work.shares);
    }

    void perform(const FetchPending& work, uint64_t) {
        overlays_.fetch(work.items, [this](Task task) { dispatcher_.add({std::move(task)}); });
    }

    void read_batch(std::vector<WorkUnit> units) {
        const Stopwatch on_batch;
        for (const WorkUnit& unit : units) sources_.expect(unit);
        for (size_t next = 0; next < units.size(); ++next) {
            if (const size_t spare = (units.size() - next) / 2; spare > 0 &&
                                                                on_batch.seconds() > seconds_before_sharing &&
                                                                dispatcher_.wants_task(Donate::if_idle)) {
                const std::span<const WorkUnit> given = std::span(units).last(spare);
                dispatcher_.add({{pack_work(ReadUnits{{given.begin(), given.end()}})}});
                units.resize(units.size() - spare);
            }
            read(std::move(units[next]));
            poll();
        }
    }

    void read(WorkUnit unit) {
        unit_ = std::move(unit);
        rank_.monitor.note_source(unit_.source);
        set_local_zone(unit_.version.timezone);
        bytes_left_ = bytes_of_progress(unit_);
        sharer_.begin_unit();
        keeper_.begin(unit_);
        if (unit_.is<SpilledItems>()) {
            read_spill(unit_.as<SpilledItems>().serial);
        } else {
            read_file();
        }
        is_walking_ = false;
        note_.clear();
    }

    void read_spill(uint64_t serial) {
        extract::SpillReader spill =
            extract::await_spill(extract::spill_path(rank_.state.spills(), serial), Patience::full);
        is_walking_ = true;
        walker_.walk_spill(unit_, std::move(spill));
        keeper_.remove_at_commit(serial);
        const std::optional<Item> overlaid = rows_.take_overlaid();
        if (unit_.overlay == OcrOverlay::none || (overlaid && overlays_.accept(*overlaid))) {
            keeper_.record_finished(walker_.progress());
        } else {
            // The commit removes the rows of an overlay that is not finished.
            keeper_.record(unit_.start());
        }
    }

    void read_file() {
        extract::WorkItem file = sources_.open(unit_);
        unit_.version.signature = sources_.signature();
        is_walking_ = true;
        const Tags needs = walker_.walk_file(unit_, std::move(file), [&] { return sources_.close(unit_); });
        if (needs.empty()) {
            keeper_.record_finished(walker_.progress());
            rank_.monitor.add({.files_done = unit_.is<TopLevelItem>() ? 1U : 0U, .bytes_done = bytes_left()});
            return;
        }
        record_checkpoint();
        const WorkUnit rest = keeper_.rest();
        rank_.monitor.add({.bytes_found = bytes_of_progress(rest) - bytes_left()});
        dispatcher_.add(
            {{.bytes = pack_work(ReadUnits{{rest}}), .weight = rest.version.signature.size, .needs = needs}});
    }

    /// Once the walk has cut its file, the bytes count with the slices.
    uint64_t bytes_left() const {
        return walker_.progress().slice_size == unit_.version.slice_size ? bytes_left_ : 0;
    }

    void record_checkpoint() {
        walker_.prepare_checkpoint();
        keeper_.record(walker_.progress());
    }

    void commit_if_due() {
        if (keeper_.is_commit_due()) commit(true);
    }

    void commit(bool keeps_spills) {
        if (is_walking_) record_checkpoint();
        keeper_.commit(keeps_spills);
    }

    const Rank& rank_;
    const Settings& settings_;
    Dispatcher& dispatcher_;
    index::Index index_;
    Crawler crawler_;
    RunKeeper keeper_;
    InHandNote note_;
    RunSink rows_;
    RankSharer sharer_;
    extract::Walker walker_;
    extract::SourceReader sources_;
    OcrOverlays overlays_;

    WorkUnit unit_;
    /// Whether the walker's progress is that of `unit_`, and still to be recorded.
    bool is_walking_ = false;
    uint64_t bytes_left_ = 0;
};

void prepare_scratch(const Rank& rank) {
    const JobState& state = rank.state;
    set_scratch_folder(state.scratch_root);
    for (const std::string& folder : {state.spills(), state.in_hand_notes(), state.parser_scratch()}) {
        // Rank 0 has made it, but this node may have cached that it is missing, or an earlier job's folder.
        if (is_on_shared_file_system(folder)) revalidate(folder);
        if (!await_file(folder)) throw Error(folder + " has vanished");
    }
    // No parser runs until rank 0 has given out the first task.
    if (rank.cluster.is_first()) remove_parser_folders(state.parser_scratch());
}

}  // namespace

void ReadPhase::run(const Rank& rank, PhaseResults& results) {
    results.spare_pages.emplace();
    rank.monitor.begin_phase("reading", "Reading");
    prepare_scratch(rank);
    Dispatcher dispatcher(rank.cluster, rank.tags_of_ranks);
    Reader(rank, dispatcher).run(results);
    const bool must_stop = stop_requested();
    dispatcher.finish(must_stop);
    rank.cluster.collect(std::exchange(results.summary.outdated, 0),
                         [&](uint64_t files) { results.summary.outdated += files; });
    results.summary.read = rank.monitor.end_phase();
    stop_job_if(rank, must_stop);
}

}  // namespace windrow::pipeline
