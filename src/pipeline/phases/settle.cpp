#include "pipeline/phases/settle.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <span>

#include "base/error.h"
#include "index/read/journal.h"
#include "index/read/record_versions.h"
#include "index/write/remover.h"
#include "model/fresh_signature.h"
#include "model/url.h"
#include "pipeline/config/source_patterns.h"

namespace windrow::pipeline {
namespace {

enum class Fate : uint8_t { present, gone, now_listed };

/// For a source that the job did not come across. It may only be hidden behind an unreadable folder.
Fate find_fate(const JobRequest& request, const std::string& source, const SourceVersion& version) {
    // A listing of objects is whole, or fails the job.
    if (is_url(source)) return is_excluded(request, source, false) ? Fate::present : Fate::gone;
    const std::optional<FileSignature> now = fresh_signature(source);
    if (!now) return errno == ENOENT || errno == ENOTDIR ? Fate::gone : Fate::present;
    // A folder above it has become a link, so this is another file's second name.
    const std::string folder = source.substr(0, source.rfind('/') + 1);
    if (join_path(canonical_path(folder), base_name(source)) != source) return Fate::gone;
    if (now->file_type != S_IFDIR) return Fate::present;
    // A folder that could not even be examined was taken for a file.
    const bool was_folder =
        version.signature.file_type == S_IFDIR || version.signature == FileSignature{.file_type = S_IFREG};
    return was_folder ? Fate::now_listed : Fate::gone;
}

template <class Take>
void for_each_row(const std::vector<index::JournalRows>& ranges, Take take) {
    for (const index::JournalRows& range : ranges) {
        for (RowRef at = range.first; at.row < range.first.row + range.count(); ++at.row) take(at);
    }
}

/// An older version of the same bytes in which a password opened something that is locked in `newest`.
const index::VersionState* find_better_opened(const index::Index& index, const index::SourceHistory& history,
                                              const index::VersionState& newest) {
    if (!newest.has(Status::encrypted)) return nullptr;
    const auto older = std::ranges::find_if(history.versions, [&](const index::VersionState& each) {
        return each.version.generation < newest.version.generation && each.is_whole() &&
               each.version.signature.size == newest.version.signature.size &&
               index.item(each.item()).digests.sha256 == index.item(newest.item()).digests.sha256;
    });
    if (older == history.versions.end()) return nullptr;
    std::set<ItemId> locked;
    for_each_row(newest.rows, [&](RowRef row) {
        if (index.status(row) == Status::encrypted) locked.insert(index.id(row));
    });
    bool was_opened = false;
    for_each_row(older->rows, [&](RowRef row) {
        // A split set that lacked a volume was corrupt, and no password had opened it.
        was_opened |= !index.is_removed(row) && !index.is_text_chunk(row) &&
                      index.status(row) != Status::encrypted && index.status(row) != Status::corrupt &&
                      locked.contains(index.id(row));
    });
    return was_opened ? &*older : nullptr;
}

/// If storage failed while `newest` was read: the last version that was read without such a failure, or else
/// an older one that got further than `newest` did.
const index::VersionState* find_last_readable(const index::Index& index, const index::SourceHistory& history,
                                              const index::VersionState& newest) {
    if (newest.version.signature.file_type != S_IFREG || !index::find_read_failure(index, newest))
        return nullptr;
    const auto reach = [&](const index::VersionState& version) {
        uint64_t rows = 0;
        for (const index::JournalRows& range : version.rows) rows += range.count();
        return std::pair(static_cast<bool>(index.item(version.item()).digests.sha256), rows);
    };
    const index::VersionState* furthest = &newest;
    for (const index::VersionState& older : history.versions) {
        if (!older.is_whole()) continue;
        if (reach(older).first && !index::find_read_failure(index, older)) return &older;
        if (reach(older) > reach(*furthest)) furthest = &older;
    }
    return furthest == &newest ? nullptr : furthest;
}

struct RowRange {
    RowRef first;
    uint32_t count = 0;

    auto members() { return std::tie(first, count); }
};

/// What one rank found in its range of the journal.
struct Verdicts {
    std::vector<RowRange> to_remove;
    uint64_t gone = 0;
    std::vector<std::string> gone_examples;

    auto members() { return std::tie(to_remove, gone, gone_examples); }
};

constexpr size_t most_examples = 5;

class Judge {
  public:
    Judge(const Rank& rank, const index::Index& index, std::vector<index::RowSet> seen)
        : request_(rank.request), state_(rank.state), index_(index), seen_(std::move(seen)) {}

    void judge(const index::SourceHistory& history) {
        const index::VersionState* kept = choose(history);
        for (const index::VersionState& version : history.versions) {
            remove(version.repeats);
            if (&version != kept) remove(version.rows);
        }
        if (kept != nullptr) remove_amended(*kept);
    }

    Verdicts take_verdicts() { return std::move(verdicts_); }

  private:
    const index::VersionState* choose(const index::SourceHistory& history) {
        const index::VersionState* kept = history.current();
        const index::VersionState& newest = history.versions.front();
        if (newest.can_go_on() && has_new_rows(newest))
            note_dropped(history.source, kept == nullptr, newest.version);
        if (kept == nullptr) return nullptr;
        if (const index::VersionState* older = find_last_readable(index_, history, *kept)) {
            print_diagnostic(fmt::format("{} stays as it was indexed before, since it cannot be read now: {}",
                                         history.source, *index::find_read_failure(index_, *kept)));
            kept = older;
        }
        if (const index::VersionState* older = find_better_opened(index_, history, *kept)) {
            kept = older;
            print_diagnostic(history.source +
                             " stays as it was indexed before, when a password opened more of it; give all "
                             "its passwords in one --passwords list");
        }
        if (newest.version.generation == state_.generation ||
            seen_[kept->item().segment].contains(kept->item().row) || !request_.covers(history.source) ||
            (is_url(history.source) && has_new_rows(newest)))
            return kept;
        const Fate fate = find_fate(request_, history.source, kept->version);
        if (fate == Fate::gone) note_gone(history.source);
        return fate == Fate::now_listed || (fate == Fate::gone && request_.settings.prune) ? nullptr : kept;
    }

    /// As when this job has finished what a stopped one began.
    bool has_new_rows(const index::VersionState& version) const {
        return std::ranges::any_of(version.rows, [&](const index::JournalRows& rows) {
            return rows.first.segment >= state_.committed_segments;
        });
    }

    void note_gone(const std::string& source) {
        if (++verdicts_.gone <= most_examples) verdicts_.gone_examples.push_back(source);
    }

    void note_dropped(const std::string& source, bool is_all_there_is, const SourceVersion& version) {
        const bool has_gone = request_.covers(source) && find_fate(request_, source, version) == Fate::gone;
        if (!is_all_there_is && has_gone) return;
        print_diagnostic(source +
                         (has_gone ? " has gone before it was wholly read, and is not in the index"
                                   : " was half read by a job that did not finish; that work is dropped"));
    }

    void remove(const std::vector<index::JournalRows>& ranges) {
        for_each_row(ranges, [&](RowRef row) { remove(row); });
    }

    void remove(RowRef row) {
        if (index_.is_removed(row)) return;
        std::vector<RowRange>& ranges = verdicts_.to_remove;
        if (ranges.empty() ||
            row != RowRef{ranges.back().first.segment, ranges.back().first.row + ranges.back().count})
            ranges.push_back({row});
        ++ranges.back().count;
    }

    /// Of an item that was read again, only the rows of the last reading stay.
    void remove_amended(const index::VersionState& version) {
        std::set<ItemId> done;
        for (auto amendment = version.overlays.rbegin(); amendment != version.overlays.rend(); ++amendment) {
            const auto rows =
                std::span(version.rows).subspan(amendment->first, amendment->second - amendment->first);
            if (rows.back().first.segment < state_.committed_segments) continue;
            const ItemId id = index_.id(rows.back().last());
            if (!done.insert(id).second) continue;
            const auto remove_unless_new = [&](const std::string&, RowRef row, const index::Posting&) {
                const auto holds = [&](const index::JournalRows& each) {
                    return each.count() > 0 && each.first <= row && row <= each.last();
                };
                if (std::ranges::none_of(rows, holds)) remove(row);
            };
            for (const analysis::Space space : {analysis::Space::id, analysis::Space::parts})
                index_.for_each_entry(KeyRange::exactly(analysis::make_key(space, id.bytes())),
                                      remove_unless_new);
        }
    }

    const JobRequest& request_;
    const JobState& state_;
    const index::Index& index_;
    std::vector<index::RowSet> seen_;
    Verdicts verdicts_;
};

/// Collective: each rank's rows, as sets for all.
std::vector<index::RowSet> unite(Cluster& cluster, std::vector<RowRef> rows, size_t segments) {
    std::vector<index::RowSet> sets(segments);
    cluster.collect(std::move(rows), 0, cluster.size(), [&](const std::vector<RowRef>& some) {
        for (const RowRef row : some) sets[row.segment].insert(row.row);
    });
    for (index::RowSet& set : sets) set = index::RowSet::decode(cluster.broadcast(set.encode()), "a message");
    return sets;
}

/// Collective: this rank's range of the journal, if it has one.
std::optional<KeyRange> take_share(Cluster& cluster, const index::Index& index) {
    // Each of them opens every segment.
    constexpr size_t most_judges = 256;
    std::vector<std::string> bounds;
    if (cluster.is_first()) {
        for (const KeyRange& range :
             index::share_journal(index, std::min<size_t>(cluster.size(), most_judges)))
            bounds.insert(bounds.end(), {range.first, range.end});
    }
    bounds = cluster.broadcast(bounds);
    const size_t at = size_t{2} * cluster.rank();
    return at < bounds.size() ? std::optional(KeyRange{bounds[at], bounds[at + 1]}) : std::nullopt;
}

/// Collective: keeps one record for each key, among the rows that the journal has left.
void settle_records(const Rank& rank, Settlement& settlement) {
    Cluster& cluster = rank.cluster;
    const index::Index index(rank.request.index, settlement.manifest);
    const auto start_of_share = [&](size_t number) {
        return index::record_key_groups * number / cluster.size();
    };
    index::Remover remover(index, settlement.manifest);
    cluster.collect(
        index::judge_records(index, start_of_share(cluster.rank()), start_of_share(cluster.rank() + 1)), 0,
        cluster.size(), [&](const index::RecordVerdicts& verdicts) {
            for (const RowRef row : verdicts.to_remove) remover.remove(row);
            for (const RowRef row : verdicts.to_restore) remover.restore(row);
            settlement.records_replaced += verdicts.outdated;
        });
    if (cluster.is_first()) remover.write_sets();
    settlement.manifest.segments = cluster.broadcast(settlement.manifest.segments);
}

}  // namespace

Settlement settle(const Rank& rank, std::vector<RowRef> unchanged) {
    Cluster& cluster = rank.cluster;
    Settlement settlement{{rank.state.generation, rank.state.segments, rank.request.settings.schema()}};
    const index::Index index(rank.request.index, settlement.manifest);
    Judge judge(rank, index, unite(cluster, std::move(unchanged), index.segments().size()));
    // A first job that was never stopped has done each thing once.
    if (const std::optional<KeyRange> share =
            rank.state.generation == 1 ? std::nullopt : take_share(cluster, index)) {
        const Doing doing(Activity::committing);
        index::for_each_source(
            index, [&](const index::SourceHistory& history) { return judge.judge(history), true; }, *share);
    }

    index::Remover remover(index, settlement.manifest);
    cluster.collect(judge.take_verdicts(), 0, cluster.size(), [&](const Verdicts& verdicts) {
        for (const RowRange& range : verdicts.to_remove) remover.remove(range.first, range.count);
        settlement.gone += verdicts.gone;
        for (const std::string& source : verdicts.gone_examples) {
            if (settlement.gone_examples.size() < most_examples) settlement.gone_examples.push_back(source);
        }
    });
    if (cluster.is_first()) remover.write_sets();
    settlement.manifest.segments = cluster.broadcast(settlement.manifest.segments);
    if (!rank.request.settings.schema().records.key.empty()) settle_records(rank, settlement);
    return settlement;
}

}  // namespace windrow::pipeline
