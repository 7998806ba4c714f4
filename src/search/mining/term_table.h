#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "search/match/hits.h"
#include "search/match/match_options.h"
#include "search/mining/term_counter.h"

namespace windrow::search {

struct TermTotal {
    std::string term;
    uint64_t documents = 0;
    uint64_t occurrences = 0;
};

struct TermTable {
    uint64_t distinct = 0;
    /// By falling occurrences, and then in the order of their bytes.
    std::vector<TermTotal> commonest;
};

/// The language of the first items' prose, as a stemmer's name.
std::string guess_language(const index::Index& index, const Hits& items);

/// Options for terms of so many words, or for the values of a field unless that is empty. Phrases take the
/// function words of the items' language. Throws UsageError.
TermCounter::Options choose_terms(const index::Index& index, const Hits& items, uint64_t words,
                                  std::string_view field, bool drops_stop_words);

/// A limit of 0 gives all.
TermTable total_terms(const index::Index& index, const Hits& items, const TermCounter::Options& options,
                      uint64_t limit, const Check& check);

/// In compressed sparse rows.
struct TermMatrix {
    /// In the order of their bytes.
    std::vector<std::string> terms;
    std::vector<int64_t> row_starts;
    std::vector<int32_t> columns;
    std::vector<int32_t> counts;
};

/// A row for each item, in the order given, and a column for each term that at least so many of them have.
TermMatrix make_term_matrix(const index::Index& index, std::span<const RowRef> items,
                            const TermCounter::Options& options, uint64_t least_documents,
                            const Check& check);

}  // namespace windrow::search
