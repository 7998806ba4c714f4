#include "pipeline/phases/reindex_phase.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/stop.h"
#include "index/read/journal.h"
#include "pipeline/recovery/run_keeper.h"
#include "pipeline/schedule/dispatcher.h"

// Each source gets fresh journal entries, however many slices, spill files and overlays it took at
// first: work unit 0 ends with its own row, and a large one has the rest of its rows in spill files.
namespace windrow::pipeline {
namespace {

/// About a tenth of a second's work.
constexpr uint64_t bytes_in_task = uint64_t{4} << 20;

struct Stretch {
    RowRef first;
    uint32_t count = 0;

    auto members() { return std::tie(first, count); }
};

/// The rows that make one new work unit.
struct RowBatch {
    WorkUnit unit;
    /// The versions of the readers that made the rows, which copying does not change.
    std::string readers;
    std::vector<Stretch> rows;
    std::vector<uint64_t> spills;
    uint64_t bytes = 0;

    auto members() { return std::tie(unit, readers, rows, spills, bytes); }
};

/// A range of the journal to plan, or row batches to copy.
struct ReindexTask {
    std::string first_key;
    std::string end_key;
    std::vector<RowBatch> batches = {};

    auto members() { return std::tie(first_key, end_key, batches); }
};

class Rebuilder {
  public:
    Rebuilder(const Rank& rank, Dispatcher& dispatcher)
        : rank_(rank),
          dispatcher_(dispatcher),
          index_(rank.request.index, rank.manifest()),
          keeper_(rank.request, rank.state, rank.cluster.rank()) {}

    std::vector<index::RunSummary> run() {
        try {
            if (rank_.cluster.is_first()) {
                for (const KeyRange& range : index::share_journal(index_, SIZE_MAX))
                    dispatcher_.add({{pack(ReindexTask{range.first, range.end}), Task::Order::explores}});
            }
            while (const auto task = dispatcher_.next([] {})) {
                auto work = unpack<ReindexTask>(task->bytes);
                if (work.batches.empty()) plan({work.first_key, work.end_key});
                for (const RowBatch& batch : work.batches) copy(batch);
            }
            keeper_.commit(false);
        } catch (const Stopped&) {
            // None of this work outlasts the job.
        }
        return keeper_.take_runs();
    }

  private:
    uint64_t bytes_of(RowRef row) const {
        constexpr uint64_t bytes_for_row = 256;
        constexpr uint64_t bytes_for_word = 8;
        return bytes_for_row + bytes_for_word * index_.words(row);
    }

    void plan(const KeyRange& sources) {
        const Doing doing(Activity::listing);
        std::vector<RowBatch> batches;
        index::for_each_source(
            index_,
            [&](const index::SourceHistory& history) {
                throw_if_stopped();
                if (const index::VersionState* current = history.current())
                    cut(history.source, *current, batches);
                return true;
            },
            sources);

        // Neighbours share frames of the text store.
        std::ranges::sort(batches, {}, [](const RowBatch& each) { return each.rows.front().first; });
        ReindexTask work;
        uint64_t bytes = 0;
        for (RowBatch& batch : batches) {
            rank_.monitor.add(
                {.files_found = batch.unit.is<TopLevelItem>() ? 1U : 0U, .bytes_found = batch.bytes});
            bytes += batch.bytes;
            const bool is_last = &batch == &batches.back();
            work.batches.push_back(std::move(batch));
            if (bytes >= bytes_in_task || is_last)
                dispatcher_.add(
                    {{.bytes = pack(std::exchange(work, {})), .weight = std::exchange(bytes, 0)}});
        }
    }

    void cut(const std::string& source, const index::VersionState& current, std::vector<RowBatch>& batches) {
        WorkUnit unit{source, current.version};
        unit.version.slice_size = 0;
        unit.version.keeps_ocr |= !current.overlays.empty();
        std::vector<uint64_t> spills;
        // OCR overlays come last, and may be of later readers.
        const std::string readers(current.rows.front().entry.readers);
        RowBatch batch{unit, readers};
        const auto add = [&](RowRef row) {
            std::vector<Stretch>& rows = batch.rows;
            if (rows.empty() ||
                row != RowRef{rows.back().first.segment, rows.back().first.row + rows.back().count})
                rows.push_back({row});
            ++rows.back().count;
            batch.bytes += bytes_of(row);
        };
        for (const index::JournalRows& rows : current.rows) {
            for (RowRef at = rows.first; at.row < rows.first.row + rows.count(); ++at.row) {
                if (index_.is_removed(at) || at == current.item()) continue;
                add(at);
                if (batch.bytes < bytes_in_task) continue;
                batch.unit.number = spills.emplace_back(keeper_.make_serial());
                batches.push_back(std::exchange(batch, {unit, readers}));
            }
        }
        add(current.item());
        batch.spills = std::move(spills);
        batches.push_back(std::move(batch));
    }

    void copy(const RowBatch& batch) {
        const Doing doing(Activity::reading);
        rank_.monitor.note_source(batch.unit.source);
        index::Tally done{.files_done = batch.unit.is<TopLevelItem>() ? 1U : 0U, .bytes_done = batch.bytes};
        keeper_.begin(batch.unit, batch.readers);
        for (const uint64_t spill : batch.spills) keeper_.note_handed_off(spill);
        for (const Stretch& stretch : batch.rows) {
            for (RowRef at = stretch.first; at.row < stretch.first.row + stretch.count; ++at.row) {
                throw_if_stopped();
                const Item item = index_.item(at);
                const std::string document = index_.document(at);
                const std::string thumbnails = index_.thumbnails(at);
                const Row row{item, index_.is_text_chunk(at), document, thumbnails};
                keeper_.add(row);
                done.items += row.is_text_chunk ? 0 : 1;
            }
        }
        keeper_.record_finished(batch.unit.start());
        rank_.monitor.add(done);
        if (keeper_.is_commit_due()) keeper_.commit(false);
    }

    const Rank& rank_;
    Dispatcher& dispatcher_;
    index::Index index_;
    RunKeeper keeper_;
};

/// The text has checksums of its own, but a damaged catalog would be copied under a new and right one.
void check_catalogs(const Rank& rank) {
    int number = 0;
    for (const index::SegmentRecord& segment : rank.state.segments) {
        for (const index::RunRecord& run : segment.runs) {
            if (number++ % rank.cluster.size() == rank.cluster.rank())
                index::check_stored_file(rank.request.index, run.catalog);
        }
    }
}

}  // namespace

void ReindexPhase::run(const Rank& rank, PhaseResults& results) {
    results.spare_pages.emplace();
    rank.monitor.begin_phase("reading", "Reading the index");
    check_catalogs(rank);
    Dispatcher dispatcher(rank.cluster);
    results.runs = Rebuilder(rank, dispatcher).run();
    const bool must_stop = stop_requested();
    dispatcher.finish(must_stop);
    results.summary.read = rank.monitor.end_phase();
    stop_job_if(rank, must_stop);

    const index::Index old(rank.request.index, rank.manifest());
    rank.state.segments.clear();
    rank.state.committed_segments = 0;
    results.must_purge = true;
    if (rank.cluster.is_first() && results.summary.read.items != old.live_items())
        throw DamageError(old.folder() +
                          " is damaged, and stays as it was: its journal does not account for all its items");
}

}  // namespace windrow::pipeline
