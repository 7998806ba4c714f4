#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "query/hits.h"
#include "query/query.h"

namespace windrow {

/// Reads Xapian's postings, positions and values as if each item were one document of one database.
class Postings {
  public:
    explicit Postings(const Index& index);

    struct Term {
        std::string text;
        /// The items that have it.
        uint64_t frequency;
    };

    /// The terms in the index that a word stands for.
    const std::vector<Term>& terms(const Word& word, const std::vector<Field>& fields);

    /// The items with any of the terms, scored by BM25 as Xapian does. `within` is null for all items.
    Hits hits(const std::vector<Term>& terms, const Hits* within) const;
    Extents extents(const std::vector<Term>& terms, std::span<const Hit> items) const;
    Hits hits(const Range& range) const;

  private:
    uint64_t live_frequency(const std::string& term) const;
    std::vector<RowRef> rows_of(std::span<const Hit> items) const;

    const Index& index_;
    std::vector<RowRef> part_rows_;
    std::map<std::pair<Word, std::vector<Field>>, std::vector<Term>> terms_;
};

}  // namespace windrow
