#include "job/read_phase.h"

#include <fmt/core.h>

#include <optional>

#include "base/serial.h"
#include "base/stop.h"
#include "extract/source_reader.h"
#include "invert/run.h"
#include "invert/run_builder.h"
#include "job/crawler.h"

namespace windrow {
namespace {

/// What a run may take of a rank's budget. The rest is for MPI, parsers and the items in hand.
size_t run_memory(uint64_t budget) {
    constexpr uint64_t reserved = uint64_t{96} << 20;
    return std::min<uint64_t>((budget - reserved) * 7 / 8, Sorter::largest_memory);
}

class Reader : public RowSink {
  public:
    Reader(const JobRequest& request, const JobState& state, int rank, Dispatcher& dispatcher)
        : request_(request),
          state_(state),
          rank_(rank),
          dispatcher_(dispatcher),
          index_(request.index, {state.generation, state.segments}),
          crawler_(request, state, index_, dispatcher),
          walker_(prepare_extraction(request.settings, state.scratch()), *this),
          sources_(walker_, request.settings.extract.slice_size, request.settings.passwords,
                   [this](const Piece& head) {
                       bytes_left_ = 0;
                       crawler_.share_slices(head);
                   }) {}

    ReadResult read() {
        if (rank_ == 0) crawler_.share_paths(request_.inputs);
        try {
            while (const std::optional<std::string> task = dispatcher_.next([this] { commit_if_due(); })) {
                Work work = unpack<Work>(*task);
                if (!work.paths.empty()) crawler_.explore(std::move(work.paths));
                for (Piece& piece : work.pieces) read(std::move(piece));
            }
        } catch (const Stopped&) {
            // The bookmark still stands, so the piece in hand is committed as far as it came.
        }
        commit();
        return {std::move(runs_), crawler_.unchanged()};
    }

    void add(const Row& row) override {
        run().add(row);
        if (row.is_leading_part) return;
        ++dispatcher_.tally().items;
        const Status status = row.item.outcome.status;
        entry_.unreadable |= status == Status::unreadable;
        entry_.cut_short |= status == Status::limit || status == Status::crashed ||
                            status == Status::pending || status == Status::unsupported;
        entry_.encrypted |= status == Status::encrypted;
        // A rough measure of the way through a container, so that progress does not stand still.
        if (row.item.parent) note_bytes_done(std::min(row.item.size / 4, bytes_left_ / 2));
    }

    void checkpoint() override {
        throw_if_stopped();
        commit_if_due();
        dispatcher_.report();
    }

  private:
    void read(Piece piece) {
        bytes_left_ = bytes_of_progress(piece);
        entry_ = {.rows_before = piece.from.rows};
        sources_.read(piece_.emplace(std::move(piece)));
        entry_.finished = true;
        record_piece();
        note_bytes_done(bytes_left_);
        dispatcher_.tally().files_done += piece_->number == 0 ? 1 : 0;
        piece_.reset();
        checkpoint();
    }

    void note_bytes_done(uint64_t bytes) {
        bytes_left_ -= bytes;
        dispatcher_.tally().bytes_done += bytes;
    }

    RunBuilder& run() {
        if (!run_) {
            run_.emplace(request_.index, fmt::format("{}-{:04}", state_.name(rank_), runs_.size()));
            run_age_ = {};
        }
        return *run_;
    }

    void record_piece() {
        entry_.version = piece_->version;
        entry_.piece = piece_->number;
        entry_.reached = walker_.bookmark();
        run().add(piece_->source, entry_);
        entry_.rows_before = entry_.reached.rows;
    }

    void commit_if_due() {
        const Settings& settings = request_.settings;
        // Several runs to a segment, so that segments come out nearly full.
        const uint64_t most_words = settings.segment_words / 8;
        if (run_ && (run_->peak_memory() >= run_memory(settings.memory) ||
                     run_->words() + run_->rows() >= most_words ||
                     run_age_.seconds() >= static_cast<double>(settings.commit_seconds))) {
            commit();
        }
    }

    void commit() {
        if (piece_ && walker_.bookmark().rows > entry_.rows_before) record_piece();
        if (!run_) return;
        runs_.push_back(std::move(*run_).commit(state_.scratch()));
        run_.reset();
    }

    const JobRequest& request_;
    const JobState& state_;
    int rank_;
    Dispatcher& dispatcher_;
    Index index_;
    Crawler crawler_;
    Walker walker_;
    SourceReader sources_;

    std::optional<Piece> piece_;
    LedgerEntry entry_;
    uint64_t bytes_left_ = 0;

    std::optional<RunBuilder> run_;
    Stopwatch run_age_;
    std::vector<RunSummary> runs_;
};

}  // namespace

ReadResult read_sources(const JobRequest& request, const JobState& state, int rank, Dispatcher& dispatcher) {
    return Reader(request, state, rank, dispatcher).read();
}

}  // namespace windrow
