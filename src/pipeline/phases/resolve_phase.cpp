#include "pipeline/phases/resolve_phase.h"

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
#include "pipeline/recovery/version_resolution.h"
#include "pipeline/schedule/productions.h"

namespace windrow::pipeline {
namespace {

/// For a source that the job did not come across. It may only be hidden behind an unreadable folder.
Presence find_presence(const JobRequest& request, const std::string& source) {
    if (!request.covers(source)) return Presence::file;
    // A listing of objects is whole, or fails the job.
    if (is_url(source)) return is_excluded(request, source, false) ? Presence::file : Presence::nothing;
    const std::optional<FileSignature> now = fresh_signature(source);
    if (!now) return errno == ENOENT || errno == ENOTDIR ? Presence::nothing : Presence::file;
    // A folder above it has become a link, so this is another file's second name.
    const std::string folder = source.substr(0, source.rfind('/') + 1);
    if (join_path(canonical_path(folder), base_name(source)) != source) return Presence::nothing;
    return now->file_type == S_IFDIR ? Presence::folder : Presence::file;
}

template <class Take>
void for_each_row(const std::vector<index::JournalRows>& ranges, Take take) {
    for (const index::JournalRows& range : ranges) {
        for (RowRef at = range.first; at.row < range.first.row + range.count(); ++at.row) take(at);
    }
}

/// Fills in the facts by which whole versions are compared. `facts` are in the order of the history.
void add_comparison(const index::Index& index, const index::SourceHistory& history,
                    std::span<VersionFacts> facts) {
    std::set<ItemId> locked;
    // A version is compared only with newer ones, and those come first.
    for (size_t at = 0; at < facts.size(); ++at) {
        const index::VersionState& version = history.versions[at];
        if (!version.is_whole()) continue;
        VersionFacts& fact = facts[at];
        fact.has_read_failure = index::find_read_failure(index, version).has_value();
        fact.readers = version.rows.front().entry.readers;
        fact.passwords = version.version.passwords;
        fact.sha256 = index.item(version.item()).digests.sha256;
        for (const index::JournalRows& range : version.rows) fact.rows += range.count();
        if (locked.empty() && !version.has(Status::encrypted)) continue;
        for_each_row(version.rows, [&](RowRef row) {
            const Status status = index.status(row);
            if (status == Status::encrypted) {
                fact.locked.insert(index.id(row));
            } else if (!index.is_removed(row) && !index.is_text_chunk(row) &&
                       locked.contains(index.id(row))) {
                // A split set that lacked a volume was corrupt, and no password had opened it.
                if (status != Status::corrupt) fact.opened.insert(index.id(row));
            }
        });
        locked.insert(fact.locked.begin(), fact.locked.end());
    }
}

struct RowRange {
    RowRef first;
    uint32_t count = 0;

    auto members() { return std::tie(first, count); }
};

/// What one rank found in its range of the journal.
struct Removals {
    std::vector<RowRange> to_remove;
    uint64_t gone = 0;
    std::vector<std::string> gone_examples;
    /// The segments that have journal entries which no longer count, also from earlier jobs. Sorted.
    std::vector<uint32_t> segments;

    auto members() { return std::tie(to_remove, gone, gone_examples, segments); }
};

constexpr size_t most_examples = 5;

/// For each segment, a bit for each row.
using RowBits = std::vector<std::vector<uint64_t>>;

/// Gathers the facts of each source, has its versions resolved, and lists the rows to remove.
class RemovalPlanner {
  public:
    RemovalPlanner(const Rank& rank, const index::Index& index, const RowBits& unchanged)
        : request_(rank.request),
          state_(rank.state),
          index_(index),
          unchanged_(unchanged),
          production_files_(indexed_load_files(request_, index), index.schema(), state_.scratch_root) {}

    void add(const index::SourceHistory& history) {
        SourceFacts facts = describe(history);
        std::optional<Resolution> resolution = resolve_versions(facts);
        if (!resolution) {
            facts.presence = find_presence(request_, history.source);
            resolution = resolve_versions(facts);
            // An earlier job took it for a loose file, and now it belongs to a row of a load file.
            if (resolution && production_files_.holds(history.source)) resolution->kept.reset();
        }
        report(history, resolution.value());
        for (const index::VersionState& version : history.versions) {
            const bool is_kept = version.version.generation == resolution->kept;
            remove(version.repeats);
            if (is_kept) {
                remove_overlaid(version);
            } else {
                remove(version.rows);
            }
            // These are the entries that index::DeadRows lets a fold leave out.
            const bool stays = is_kept || (resolution->kept && &version == &history.versions.front());
            for (const index::JournalRows& rows : version.repeats) {
                if (!stays || rows.count() > 0) note_dead_in(rows.first.segment);
            }
            for (const index::JournalRows& rows : version.rows) {
                if (!stays) note_dead_in(rows.first.segment);
            }
        }
    }

    Removals take_removals() { return std::move(removals_); }

  private:
    SourceFacts describe(const index::SourceHistory& history) const {
        using enum VersionFacts::State;
        SourceFacts facts{.job_generation = state_.generation,
                          .prunes = request_.settings.prune,
                          .is_object = is_url(history.source)};
        const auto is_new = [&](const index::JournalRows& rows) {
            return rows.first.segment >= state_.committed_segments;
        };
        for (const index::VersionState& each : history.versions) {
            facts.versions.push_back({.generation = each.version.generation,
                                      .signature = each.version.signature,
                                      .state = each.is_whole()    ? whole
                                               : each.can_go_on() ? unfinished
                                                                  : removed,
                                      .has_new_rows = std::ranges::any_of(each.rows, is_new),
                                      .was_found_unchanged = each.is_whole() && is_unchanged(each.item())});
        }
        if (std::ranges::count(facts.versions, whole, &VersionFacts::state) > 1 &&
            (history.current()->has(Status::unreadable) || history.current()->has(Status::encrypted)))
            add_comparison(index_, history, facts.versions);
        return facts;
    }

    bool is_unchanged(RowRef row) const {
        return (unchanged_[row.segment][row.row / 64] >> row.row % 64 & 1) != 0;
    }

    void report(const index::SourceHistory& history, const Resolution& resolution) {
        const std::string& source = history.source;
        if (resolution.dropped == Resolution::Dropped::half_read)
            print_diagnostic(source + " was half read by a job that did not finish; that work is dropped");
        if (resolution.dropped == Resolution::Dropped::gone_while_read)
            print_diagnostic(source + " has gone before it was wholly read, and is not in the index");
        if (resolution.avoids_failed_read) {
            print_diagnostic(fmt::format("{} stays as it was indexed before, since it cannot be read now: {}",
                                         source, *index::find_read_failure(index_, *history.current())));
        }
        if (resolution.avoids_locked_items) {
            print_diagnostic(source +
                             " stays as it was indexed before, when a password opened more of it; give all "
                             "its passwords in one --passwords list");
        }
        if (resolution.is_gone && ++removals_.gone <= most_examples)
            removals_.gone_examples.push_back(source);
    }

    void remove(const std::vector<index::JournalRows>& ranges) {
        for_each_row(ranges, [&](RowRef row) { remove(row); });
    }

    void note_dead_in(uint32_t segment) {
        const auto place = std::ranges::lower_bound(removals_.segments, segment);
        if (place == removals_.segments.end() || *place != segment) removals_.segments.insert(place, segment);
    }

    void remove(RowRef row) {
        if (index_.is_removed(row)) return;
        std::vector<RowRange>& ranges = removals_.to_remove;
        if (ranges.empty() ||
            row != RowRef{ranges.back().first.segment, ranges.back().first.row + ranges.back().count})
            ranges.push_back({row});
        ++ranges.back().count;
    }

    /// Of an item that OCR overlays have read again, only the last overlay's rows stay.
    void remove_overlaid(const index::VersionState& version) {
        std::set<ItemId> done;
        for (auto overlay = version.overlays.rbegin(); overlay != version.overlays.rend(); ++overlay) {
            const auto rows =
                std::span(version.rows).subspan(overlay->first, overlay->second - overlay->first);
            if (rows.back().first.segment < state_.committed_segments) continue;
            const ItemId id = index_.id(rows.back().last());
            if (!done.insert(id).second) continue;
            const auto remove_unless_new = [&](RowRef row) {
                const auto holds = [&](const index::JournalRows& each) {
                    return each.count() > 0 && each.first <= row && row <= each.last();
                };
                if (std::ranges::none_of(rows, holds)) remove(row);
            };
            std::ranges::for_each(index_.rows_with_id(id), remove_unless_new);
            index_.for_each_entry(
                KeyRange::exactly(analysis::make_key(analysis::Space::parts, id.bytes())),
                [&](const std::string&, RowRef row, const index::Posting&) { remove_unless_new(row); });
        }
    }

    const JobRequest& request_;
    const JobState& state_;
    const index::Index& index_;
    const RowBits& unchanged_;
    ProductionFiles production_files_;
    Removals removals_;
};

/// Collective: the rows that any rank passes.
RowBits unite(Cluster& cluster, const index::Index& index, const std::vector<RowRef>& rows) {
    RowBits bits;
    for (uint32_t segment = 0; segment < index.segment_count(); ++segment)
        bits.emplace_back(index.rows_in(segment) / 64 + 1);
    for (const RowRef row : rows) bits[row.segment][row.row / 64] |= uint64_t{1} << row.row % 64;
    for (std::vector<uint64_t>& words : bits) cluster.unite_bits(words);
    return bits;
}

/// Collective: this rank's range of the journal, if it has one.
std::optional<KeyRange> take_share(Cluster& cluster, const index::Index& index) {
    // Each rank with a share opens every segment.
    constexpr size_t most_sharers = 256;
    std::vector<std::string> bounds;
    if (cluster.is_first()) {
        for (const KeyRange& range :
             index::share_journal(index, std::min<size_t>(cluster.size(), most_sharers)))
            bounds.insert(bounds.end(), {range.first, range.end});
    }
    bounds = cluster.broadcast(bounds);
    const size_t at = size_t{2} * cluster.rank();
    return at < bounds.size() ? std::optional(KeyRange{bounds[at], bounds[at + 1]}) : std::nullopt;
}

/// Collective: keeps one record for each key, among the rows that the journal has left.
void resolve_records(const Rank& rank, PhaseResults& results) {
    Cluster& cluster = rank.cluster;
    const index::Index index(rank.request.index, results.manifest);
    const auto start_of_share = [&](size_t number) {
        return index::record_key_groups * number / cluster.size();
    };
    index::Remover remover(index, results.manifest);
    cluster.collect(
        index::resolve_records(index, start_of_share(cluster.rank()), start_of_share(cluster.rank() + 1)),
        [&](const index::RecordChanges& changes) {
            for (const RowRef row : changes.to_remove) remover.remove(row);
            for (const RowRef row : changes.to_restore) remover.restore(row);
            results.summary.records_replaced += changes.outdated;
        });
    if (cluster.is_first()) remover.write_sets();
    results.manifest.segments = cluster.broadcast(results.manifest.segments);
}

/// Collective: keeps one version of each source.
void resolve_sources(const Rank& rank, PhaseResults& results) {
    Cluster& cluster = rank.cluster;
    const index::Index index(rank.request.index, results.manifest);
    const RowBits unchanged = unite(cluster, index, std::exchange(results.unchanged, {}));
    RemovalPlanner planner(rank, index, unchanged);
    if (const std::optional<KeyRange> share = take_share(cluster, index)) {
        const Doing doing(Activity::committing);
        index::for_each_source(
            index, [&](const index::SourceHistory& history) { return planner.add(history), true; }, *share);
    }

    JobSummary& summary = results.summary;
    index::Remover remover(index, results.manifest);
    std::vector<uint32_t> with_dead_rows;
    cluster.collect(planner.take_removals(), [&](const Removals& removals) {
        with_dead_rows.insert(with_dead_rows.end(), removals.segments.begin(), removals.segments.end());
        for (const RowRange& range : removals.to_remove) remover.remove(range.first, range.count);
        summary.gone += removals.gone;
        for (const std::string& source : removals.gone_examples) {
            if (summary.gone_examples.size() < most_examples) summary.gone_examples.push_back(source);
        }
    });
    for (const uint32_t segment : cluster.broadcast(with_dead_rows))
        results.segments_with_dead_rows.insert(segment);
    if (cluster.is_first()) remover.write_sets();
    results.manifest.segments = cluster.broadcast(results.manifest.segments);
}

}  // namespace

void ResolvePhase::run(const Rank& rank, PhaseResults& results) {
    // To users, this phase and the two after it are one, which CommitPhase ends.
    rank.monitor.begin_phase("committing");
    results.manifest = rank.manifest();
    // A first job that was never stopped has made one version of each source.
    if (rank.state.generation > 1) resolve_sources(rank, results);
    if (!rank.request.settings.schema().records.key.empty()) resolve_records(rank, results);
    results.summary.census = count_statuses(rank, results.manifest);
}

}  // namespace windrow::pipeline
