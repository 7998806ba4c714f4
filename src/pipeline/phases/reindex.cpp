#include "pipeline/phases/reindex.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/stop.h"
#include "index/read/ledger.h"
#include "index/read/thumbnails.h"
#include "pipeline/recovery/run_keeper.h"
#include "pipeline/schedule/dispatcher.h"

// Each source gets a fresh account in the ledger, however many slices, packets and amendments it took at
// first: piece 0 ends with its own row, and a large one has the rest of its rows in packets.
namespace windrow::pipeline {
namespace {

/// About a tenth of a second's work.
constexpr uint64_t bytes_in_task = uint64_t{4} << 20;

struct Stretch {
    RowRef first;
    uint32_t count = 0;

    auto members() { return std::tie(first, count); }
};

/// The rows that make one new piece.
struct Passage {
    Piece piece;
    std::vector<Stretch> rows;
    std::vector<uint64_t> packets;
    uint64_t bytes = 0;

    auto members() { return std::tie(piece, rows, packets, bytes); }
};

/// A range of the ledger to plan, or passages to copy.
struct Chore {
    std::string first_key;
    std::string end_key;
    std::vector<Passage> passages = {};

    auto members() { return std::tie(first_key, end_key, passages); }
};

class Rebuilder {
  public:
    Rebuilder(const Rank& rank, Dispatcher& dispatcher)
        : rank_(rank),
          dispatcher_(dispatcher),
          index_(rank.request.index, {rank.state.generation, rank.state.segments}),
          keeper_(rank.request, rank.state, rank.cluster.rank()) {}

    std::vector<index::RunSummary> run() {
        try {
            if (rank_.cluster.is_first()) {
                for (const KeyRange& range : index::share_ledger(index_, SIZE_MAX))
                    dispatcher_.add({{pack(Chore{range.first, range.end}), Task::Order::explores}});
            }
            while (const auto task = dispatcher_.next([] {})) {
                auto chore = unpack<Chore>(task->bytes);
                if (chore.passages.empty()) plan({chore.first_key, chore.end_key});
                for (Passage& passage : chore.passages) copy(passage);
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
        std::vector<Passage> passages;
        index::for_each_source(
            index_,
            [&](const index::SourceHistory& history) {
                throw_if_stopped();
                if (const index::VersionState* current = history.current())
                    cut(history.source, *current, passages);
                return true;
            },
            sources);

        // Neighbours share frames of the text store.
        std::ranges::sort(passages, {}, [](const Passage& each) { return each.rows.front().first; });
        Chore chore;
        uint64_t bytes = 0;
        for (Passage& passage : passages) {
            rank_.monitor.add(
                {.files_found = passage.piece.number == 0 ? 1U : 0U, .bytes_found = passage.bytes});
            bytes += passage.bytes;
            const bool is_last = &passage == &passages.back();
            chore.passages.push_back(std::move(passage));
            if (bytes >= bytes_in_task || is_last)
                dispatcher_.add(
                    {{.bytes = pack(std::exchange(chore, {})), .weight = std::exchange(bytes, 0)}});
        }
    }

    void cut(const std::string& source, const index::VersionState& current, std::vector<Passage>& passages) {
        Piece piece{source, current.version};
        piece.version.slice_size = 0;
        piece.version.keeps_ocr |= !current.amendments.empty();
        std::vector<uint64_t> packets;
        Passage passage{piece};
        const auto add = [&](RowRef row) {
            std::vector<Stretch>& rows = passage.rows;
            if (rows.empty() ||
                row != RowRef{rows.back().first.segment, rows.back().first.row + rows.back().count})
                rows.push_back({row});
            ++rows.back().count;
            passage.bytes += bytes_of(row);
        };
        for (const index::LedgerRows& rows : current.rows) {
            for (RowRef at = rows.first; at.row < rows.first.row + rows.count(); ++at.row) {
                if (index_.is_removed(at) || at == current.item()) continue;
                add(at);
                if (passage.bytes < bytes_in_task) continue;
                passage.piece.number = packets.emplace_back(keeper_.make_serial());
                passages.push_back(std::exchange(passage, {piece}));
            }
        }
        add(current.item());
        passage.packets = std::move(packets);
        passages.push_back(std::move(passage));
    }

    void copy(Passage& passage) {
        const Doing doing(Activity::reading);
        rank_.monitor.note_source(passage.piece.source);
        index::Tally done{.files_done = passage.piece.number == 0 ? 1U : 0U, .bytes_done = passage.bytes};
        keeper_.begin(passage.piece);
        for (const uint64_t packet : passage.packets) keeper_.note_handed_off(packet);
        for (const Stretch& stretch : passage.rows) {
            for (RowRef at = stretch.first; at.row < stretch.first.row + stretch.count; ++at.row) {
                throw_if_stopped();
                const Item item = index_.item(at);
                const std::string document = index_.document(at);
                const Row row{item, index_.is_leading_part(at), document,
                              index::stored_thumbnails(index_, at)};
                keeper_.add(row);
                done.items += row.is_leading_part ? 0 : 1;
            }
        }
        keeper_.record_finished(passage.piece);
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

ReadResult read_stored_rows(const Rank& rank) {
    rank.monitor.begin_phase("reading", "Reading the index");
    check_catalogs(rank);
    Dispatcher dispatcher(rank.cluster);
    ReadResult result{Rebuilder(rank, dispatcher).run()};
    const bool stopped_early = dispatcher.finish(stop_requested());
    result.total = rank.monitor.end_phase();
    result.stopped_early = rank.cluster.broadcast(stopped_early);

    const index::Index old(rank.request.index,
                           {rank.state.generation, std::exchange(rank.state.segments, {})});
    rank.state.committed_segments = 0;
    if (rank.cluster.is_first() && !result.stopped_early && result.total.items != old.live_items())
        throw DamageError(old.folder() +
                          " is damaged, and stays as it was: its ledger does not account for all its items");
    return result;
}

}  // namespace windrow::pipeline
