#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "search/match/hits.h"
#include "search/match/postings.h"
#include "search/syntax/query.h"

namespace windrow::search {

/// A query with its words resolved into terms, and its look-ups done. A cursor can be opened from it for any
/// range of rows, on any thread. It points into its query and its Postings.
struct Plan {
    enum class Kind : uint8_t {
        everything,
        term,
        range,
        /// Hits that are known already.
        list,
        /// The items that pass a test.
        test,
        all_of,
        any_of,
        negation,
        /// These two give candidates, which have the words somewhere, and the places where they match.
        phrase,
        near,
        /// Those candidates of its operand in which that has a match.
        placed,
        /// Those places of its operand that lie in a span. If that is a list, the spans themselves.
        in_spans,
        /// Its operand, with the score multiplied by a phrase's weight.
        weighted,
    };

    Kind kind = Kind::everything;
    /// About how many items match, to put the most selective operand first.
    uint64_t estimate = UINT64_MAX;
    std::vector<Plan> operands = {};

    const Postings::Term* term = nullptr;
    /// A range, phrase or proximity. For `placed`, its operand's.
    const Query* query = nullptr;
    std::shared_ptr<const Hits> list = {};
    /// Only the calling thread may run it.
    std::function<bool(RowRef item)> test = {};
    /// False for a term or list that only narrows the hits.
    bool is_scored = true;
    /// For `in_spans`.
    const index::Index* index = nullptr;
    /// In place of `test`, for one that any thread may run: each cursor makes its own.
    std::function<std::function<bool(RowRef item)>()> make_test = {};

    static Plan of(Hits hits);
    /// It points to the hits.
    static Plan within(const Hits& hits);
    static Plan all_of(std::vector<Plan> operands);
    static Plan any_of(std::vector<Plan> operands);
    static Plan negation_of(Plan operand);

    void drop_scores();
    /// In units of reading one posting. 0 if it must stay on the calling thread.
    uint64_t work_to_share(uint64_t rows) const;
};

/// Applies the weight of a query that is a phrase.
Plan with_weight(Plan plan, const Query& query);

/// For a phrase, a proximity, or alternatives of those: a plan of the kind `placed`.
Plan plan_places(Postings& postings, const Query& query);
/// The items that have any of a word's terms.
Plan plan_word(Postings& postings, const Word& word, const std::vector<Field>& fields);

}  // namespace windrow::search
