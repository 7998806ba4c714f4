#include "index/read/journal.h"

#include <algorithm>
#include <span>

#include "index/format/places.h"
#include "index/read/journal_record.h"
#include "index/read/merged_entries.h"
#include "index/read/moved_signatures.h"
#include "model/detached_attachment.h"

namespace windrow::index {
namespace {

/// Adds up the entries of one version, which are by work unit, then by what they follow, and then oldest
/// first.
class VersionAdder {
  public:
    VersionAdder(const std::string& source, std::span<JournalRows> entries)
        : source_(source),
          entries_(entries),
          is_taken_(entries.size()),
          state_{entries.front().entry.version} {}

    VersionState add_up(const Index& index) && {
        // A file may be partly hashed before it is cut.
        for (const JournalRows& rows : entries_)
            state_.version.slice_size = std::max(state_.version.slice_size, rows.entry.version.slice_size);
        for (uint64_t unit = 0; unit < state_.version.units(); ++unit) require(unit);
        // Each spill file that is taken adds rows, which may name more.
        for (size_t at = 0; at < state_.rows.size(); ++at) {
            for (size_t spill = 0; spill < state_.rows[at].entry.spills.size(); ++spill)
                require(state_.rows[at].entry.spills[spill]);
        }
        if (state_.to_do.empty()) take_overlays();
        for (size_t at = 0; at < entries_.size(); ++at) {
            if (!is_taken_[at]) state_.repeats.push_back(std::move(entries_[at]));
        }
        const auto is_removed = [&](const JournalRows& rows) {
            return rows.count() > 0 && index.is_removed(rows.first);
        };
        state_.removed = state_.to_do.empty() ? index.is_removed(state_.own_row)
                                              : std::ranges::any_of(state_.rows, is_removed);
        return std::move(state_);
    }

  private:
    /// Sets `chain_` to a work unit's entries, from its start for as far as they follow each other.
    void follow(uint64_t unit) {
        const auto place = [](const JournalRows& rows) {
            return std::pair(rows.entry.unit, rows.entry.follows);
        };
        chain_.clear();
        for (auto wanted = std::pair(unit, uint64_t{0}); !is_finished() && chain_.size() < entries_.size();) {
            const auto next = std::ranges::lower_bound(entries_, wanted, {}, place);
            if (next == entries_.end() || place(*next) != wanted) return;
            chain_.push_back(next - entries_.begin());
            wanted.second = next->entry.reached.serial;
        }
    }

    bool is_finished() const { return !chain_.empty() && entries_[chain_.back()].entry.finished; }

    void take_chain() {
        for (const size_t at : chain_) {
            is_taken_[at] = true;
            state_.rows.push_back(entries_[at]);
        }
    }

    void require(uint64_t unit) {
        follow(unit);
        take_chain();
        if (!is_finished()) {
            state_.to_do.push_back({source_, state_.version, unit,
                                    chain_.empty() ? Checkpoint() : state_.rows.back().entry.reached});
        } else if (unit == 0) {
            state_.own_row = state_.rows.back().last();
        }
    }

    void take_overlays() {
        for (const JournalRows& first : entries_) {
            if (first.entry.overlay == OcrOverlay::none || first.entry.follows != 0) continue;
            follow(first.entry.unit);
            if (!is_finished()) continue;
            state_.overlays.emplace_back(state_.rows.size(), state_.rows.size() + chain_.size());
            take_chain();
            if (first.entry.overlay == OcrOverlay::source) state_.own_row = state_.rows.back().last();
        }
    }

    const std::string& source_;
    std::span<JournalRows> entries_;
    std::vector<bool> is_taken_;
    std::vector<size_t> chain_;
    VersionState state_;
};

SourceHistory make_history(const Index& index, std::string source, std::vector<JournalRows>& entries) {
    std::ranges::sort(entries, {}, [](const JournalRows& rows) {
        return std::tuple(~rows.entry.version.generation, rows.entry.unit, rows.entry.follows, rows.first);
    });
    SourceHistory history{std::move(source)};
    for (auto first = entries.begin(); first != entries.end();) {
        const auto last = std::find_if(first, entries.end(), [&](const JournalRows& rows) {
            return rows.entry.version.generation != first->entry.version.generation;
        });
        history.versions.push_back(VersionAdder(history.source, {first, last}).add_up(index));
        first = last;
    }
    return history;
}

/// Reads all entries of the source that the cursor is at, and moves past them.
SourceHistory read_next_history(const Index& index, MergedEntries& cursor) {
    const std::string key = cursor.key();
    std::vector<JournalRows> entries;
    for (; !cursor.done() && cursor.key() == key; cursor.next())
        entries.push_back({cursor.row(), decode_journal_entry(cursor.posting().payload, index)});
    std::string recorded = key.substr(1);
    if (const std::optional<MovedSignature> moved = find_moved_signature(index, recorded)) {
        for (JournalRows& rows : entries) {
            SourceVersion& version = rows.entry.version;
            if (std::ranges::count(moved->generations, version.generation) == 0) continue;
            version.signature.modified = moved->modified;
            version.signature.changed = moved->changed;
        }
    }
    return make_history(index, present_path(index.places().moves, std::move(recorded)), entries);
}

}  // namespace

bool VersionState::has(Status status) const {
    return std::ranges::any_of(rows, [&](const JournalRows& each) { return each.entry.has(status); });
}

bool VersionState::is_read_by(std::string_view readers) const {
    return std::ranges::all_of(rows, [&](const JournalRows& each) { return each.entry.readers == readers; });
}

const VersionState* SourceHistory::current() const {
    const auto found = std::ranges::find_if(versions, &VersionState::is_whole);
    return found == versions.end() ? nullptr : &*found;
}

SourceHistory read_history(const Index& index, const std::string& source) {
    const std::string recorded = recorded_path(index.places().moves, source);
    MergedEntries cursor(index, KeyRange::exactly(analysis::make_key(analysis::Space::source, recorded)));
    std::vector<JournalRows> none;
    return cursor.done() ? make_history(index, source, none) : read_next_history(index, cursor);
}

bool is_read_failure(const Outcome& outcome) {
    return outcome.status == Status::unreadable && outcome.reason != detached_attachment_reason;
}

std::optional<std::string> find_read_failure(const Index& index, const VersionState& version) {
    if (!version.has(Status::unreadable)) return std::nullopt;
    if (version.to_do.empty() && is_read_failure(index.item(version.own_row).outcome))
        return index.item(version.own_row).outcome.reason;
    for (const JournalRows& rows : version.rows) {
        if (!rows.entry.has(Status::unreadable)) continue;
        for (RowRef at = rows.first; at.row < rows.first.row + rows.count(); ++at.row) {
            if (index.is_text_chunk(at) || index.status(at) != Status::unreadable) continue;
            if (const Outcome outcome = index.item(at).outcome; is_read_failure(outcome))
                return outcome.reason;
        }
    }
    return std::nullopt;
}

void for_each_source(const Index& index, const std::function<bool(const SourceHistory&)>& take,
                     const KeyRange& keys) {
    for (MergedEntries cursor(index, keys); !cursor.done();) {
        if (!take(read_next_history(index, cursor))) return;
    }
}

std::vector<KeyRange> share_journal(const Index& index, size_t count) {
    const KeyRange all = KeyRange::starting_with(analysis::make_key(analysis::Space::source));
    std::vector<std::string> samples;
    for (const Segment& segment : index.segments()) segment.sample_keys(all, samples);
    std::ranges::sort(samples);
    count = std::clamp<size_t>(samples.size(), 1, count);
    std::vector<KeyRange> ranges = {all};
    for (size_t number = 1; number < count; ++number) {
        ranges.back().end = samples[number * samples.size() / count];
        ranges.push_back({ranges.back().end, all.end});
    }
    return ranges;
}

}  // namespace windrow::index
