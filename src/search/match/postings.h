#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "index/postings/posting_list.h"
#include "search/match/bm25.h"
#include "search/match/match_options.h"
#include "search/match/split_items.h"
#include "search/match/vocabulary.h"
#include "search/syntax/query.h"

namespace windrow::search {

/// Finds the terms that a query's words stand for, and their statistics, as if each item were one document of
/// one database.
class Postings {
  public:
    Postings(const index::Index& index, MatchOptions options);

    const index::Index& index() const { return index_; }
    const MatchOptions& options() const { return options_; }
    const SplitItems& split_items() const { return split_items_; }

    struct Term {
        std::string text;
        /// The items that have it. Without scores, removed rows count too.
        uint64_t frequency = 0;
        Bm25 bm25 = {};
        /// The numbers of the split items that have it, in order, and its occurrences in each.
        std::vector<std::pair<uint32_t, uint64_t>> in_split_items = {};
        /// By segment, its list at the first row, which spares a second look-up. None if there would be many.
        std::vector<std::optional<index::PostingList>> lists = {};
    };

    /// The terms in the index that a word stands for. They stay where they are until `forget` is called.
    const std::vector<Term>& terms(const Word& word, const std::vector<Field>& fields);
    /// Lets go of the terms found so far.
    void forget() { terms_.clear(); }

  private:
    void add_statistics(std::vector<Term>& terms) const;

    const index::Index& index_;
    MatchOptions options_;
    SplitItems split_items_;
    StemForms stems_{index_, options_.check};
    std::map<std::pair<Word, std::vector<Field>>, std::vector<Term>> terms_;
};

}  // namespace windrow::search
