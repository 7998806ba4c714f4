#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "index/postings/segment_postings.h"
#include "search/match/hits.h"
#include "search/match/match_options.h"
#include "search/syntax/query.h"

namespace windrow::search {

/// Reads the postings, positions and values as if each item were one document of one database.
class Postings {
  public:
    Postings(const index::Index& index, MatchOptions options);

    const index::Index& index() const { return index_; }
    const MatchOptions& options() const { return options_; }
    const index::SegmentPostings& source(uint32_t segment) const;
    const index::TextPart* part_at(RowRef row) const {
        return part_rows_.empty() ? nullptr : index_.part_at(row);
    }

    struct Term {
        std::string text;
        /// The items that have it. Without scores, removed rows and parts count too.
        uint64_t frequency;
    };

    /// The terms in the index that a word stands for.
    const std::vector<Term>& terms(const Word& word, const std::vector<Field>& fields);
    /// The sum over those terms.
    uint64_t frequency(const Word& word, const std::vector<Field>& fields);
    /// Lets go of the terms found so far.
    void forget() { terms_.clear(); }

    /// The items with any of the terms, scored by BM25 as Xapian does. `within` is null for all items.
    Hits hits(const std::vector<Term>& terms, const Hits* within) const;
    /// Where the terms lie in the sorted rows. Nothing if that is more than `most` places.
    std::optional<Extents> extents(const std::vector<Term>& terms, const std::vector<RowRef>& rows,
                                   size_t most) const;
    Hits hits(const Range& range) const;

  private:
    template <class Take>
    void for_each_posting(const std::string& term, const std::vector<RowRef>* rows, Take take) const;
    bool is_used(Field field);
    uint64_t live_frequency(const std::string& term) const;
    std::vector<RowRef> rows_of(std::span<const Hit> items) const;

    const index::Index& index_;
    MatchOptions options_;
    mutable std::vector<std::unique_ptr<index::SegmentPostings>> sources_;
    std::vector<RowRef> part_rows_;
    std::map<Field, bool> used_fields_;
    std::map<std::pair<Word, std::vector<Field>>, std::vector<Term>> terms_;
};

}  // namespace windrow::search
