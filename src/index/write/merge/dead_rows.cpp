#include "index/write/merge/dead_rows.h"

#include <algorithm>

#include "base/error.h"
#include "index/format/places.h"
#include "index/read/journal_record.h"
#include "index/read/merged_entries.h"

namespace windrow::index {

DeadRows::DeadRows(const Index& index, Fold fold, const std::vector<bool>& is_folded) : fold_(fold) {
    const auto first = static_cast<uint32_t>(fold.first);
    const auto end = static_cast<uint32_t>(fold.end);
    for (uint32_t segment = first; segment < end; ++segment)
        segments_.emplace_back(index.rows_in(segment) / 64 + 1);

    const KeyRange journal = KeyRange::starting_with(analysis::make_key(analysis::Space::source));
    for (uint32_t segment = first; segment < end; ++segment) {
        std::string last;
        for (EntryCursor entry = index.entries(segment, journal); entry.next();) {
            const bool may_be_dead = index.is_removed({segment, entry.posting().row}) ||
                                     decode_journal_entry(entry.posting().payload, index).rows == 0;
            if (may_be_dead && entry.key() != last) {
                const std::string recorded = (last = entry.key()).substr(1);
                SourceHistory history = read_history(index, present_path(index.places().moves, recorded));
                // The fold asks by the journal's keys.
                history.source = recorded;
                add(history, is_folded);
            }
        }
    }

    uint32_t kept = 0;
    for (RowRef at{first}; at.segment < end; ++at.segment) {
        std::vector<Word>& words = segments_[at.segment - first];
        for (at.row = 0; at.row <= index.rows_in(at.segment); ++at.row) {
            if (at.row % 64 == 0) words[at.row / 64].kept_before = kept;
            if (at.row == index.rows_in(at.segment)) break;
            const bool is_dead = contains({at.segment - first, at.row});
            if (is_dead && !index.is_removed(at))
                throw DamageError(index.folder() + " is damaged: its journal and its removed rows disagree");
            kept += is_dead ? 0 : 1;
        }
    }
}

void DeadRows::add(const SourceHistory& history, const std::vector<bool>& is_folded) {
    const auto is_in_reach = [&](const JournalRows& rows) { return is_folded[rows.first.segment]; };
    const auto drop = [&](const JournalRows& rows) {
        if (rows.first.segment < fold_.first || rows.first.segment >= fold_.end) return;
        std::vector<Word>& words = segments_[rows.first.segment - fold_.first];
        for (uint32_t row = rows.first.row; row < rows.first.row + rows.count(); ++row)
            words.at(row / 64).dead |= uint64_t{1} << row % 64;
    };
    for (const VersionState& version : history.versions) {
        // A newer version that did not count tells the next update to try the source again.
        const bool is_newest = &version == &history.versions.front();
        if (&version == history.current() || (is_newest && history.current() != nullptr)) {
            std::ranges::for_each(version.repeats, drop);
        } else if (std::ranges::all_of(version.rows, is_in_reach) &&
                   std::ranges::all_of(version.repeats, is_in_reach)) {
            for (const auto* entries : {&version.rows, &version.repeats}) {
                std::ranges::for_each(*entries, drop);
                if (std::ranges::count(*entries, 0U, &JournalRows::count) > 0)
                    with_empty_entries_.emplace(history.source, version.version.generation);
            }
        }
    }
}

bool DeadRows::contains(const std::string& key, RowRef first_row, const JournalEntry& entry) const {
    return entry.rows > 0 ? contains(first_row)
                          : with_empty_entries_.contains({key.substr(1), entry.version.generation});
}

}  // namespace windrow::index
