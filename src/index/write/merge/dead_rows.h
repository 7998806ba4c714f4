#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "index/read/journal.h"
#include "index/write/merge/fold_plan.h"

namespace windrow::index {

/// What a fold leaves out of its segments: the versions of sources that no longer count, and work that was
/// done twice. Other removed rows stay, because a replaced record can come back, and the journal counts the
/// rows that an OCR overlay has replaced.
class DeadRows {
  public:
    /// A version goes only as a whole, so only if all of it is in segments that `is_folded` marks.
    DeadRows(const Index& index, Fold fold, const std::vector<bool>& is_folded);

    // The segments of these rows count from the fold's first.
    bool contains(RowRef row) const {
        return (segments_[row.segment][row.row / 64].dead >> row.row % 64 & 1) != 0;
    }
    /// The row's number in the new segment. For a dead row or a segment's end, that of the next row.
    uint32_t new_number(RowRef row) const {
        const Word& word = segments_[row.segment][row.row / 64];
        return word.kept_before + std::popcount(~word.dead & ((uint64_t{1} << row.row % 64) - 1));
    }
    /// For an entry under a key of the journal.
    bool contains(const std::string& key, RowRef first_row, const JournalEntry& entry) const;

  private:
    /// For 64 rows.
    struct Word {
        uint64_t dead = 0;
        uint32_t kept_before = 0;
    };

    void add(const SourceHistory& history, const std::vector<bool>& is_folded);

    Fold fold_;
    std::vector<std::vector<Word>> segments_;
    /// The dead versions that have an entry without rows, by their source and the job that read them.
    std::set<std::pair<std::string, uint64_t>> with_empty_entries_;
};

}  // namespace windrow::index
