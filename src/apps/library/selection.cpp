#include <fmt/core.h>

#include <algorithm>

#include "search/columns/columns.h"
#include "search/mining/term_table.h"
#include "search/searcher.h"

// Last, for the reason that it gives.
#include "apps/library/state.h"

#include <windrow/selection.h>

namespace windrow::inline v1 {

struct Selection::Rows {
    search::Hits hits;

    RowRef at(uint64_t number) const {
        if (number >= hits.size())
            throw UsageError(fmt::format("a selection of {} items has no number {}", hits.size(), number));
        return hits[number].item;
    }
};

Selection::Selection(Index index, const Query& query, std::function<void()> check)
    : index_(std::move(index)), check_(check ? std::move(check) : [] {}) {
    Index::State& state = *index_.state_;
    const std::scoped_lock lock(state.mutex);
    rows_ = with_public_errors([&] {
        search::Searcher searcher(state.index, make_request(query), {.scores = false, .check = check_});
        return std::make_shared<const Rows>(Rows{searcher.fold(searcher.hits())});
    });
}

uint64_t Selection::size() const {
    return rows_->hits.size();
}

std::string Selection::id(uint64_t number) const {
    const std::scoped_lock lock(index_.state_->mutex);
    return with_public_errors([&] { return index_.state_->index.id(rows_->at(number)).hex(); });
}

Item Selection::item(uint64_t number, const std::vector<std::string>& also) const {
    const std::scoped_lock lock(index_.state_->mutex);
    return with_public_errors([&] { return read_item(index_.state_->index, rows_->at(number), also); });
}

std::string Selection::text(uint64_t number) const {
    const std::scoped_lock lock(index_.state_->mutex);
    return with_public_errors([&] { return read_text(index_.state_->index, rows_->at(number)); });
}

std::vector<TermTotal> Selection::terms(const TermKind& kind, uint64_t limit) const {
    const std::scoped_lock lock(index_.state_->mutex);
    return with_public_errors([&] {
        const index::Index& index = index_.state_->index;
        const auto options =
            search::choose_terms(index, rows_->hits, kind.words, kind.field, !kind.stop_words);
        search::TermTable table = search::total_terms(index, rows_->hits, options, limit, check_);
        std::vector<TermTotal> totals;
        totals.reserve(table.commonest.size());
        for (search::TermTotal& each : table.commonest)
            totals.push_back({std::move(each.term), each.documents, each.occurrences});
        return totals;
    });
}

TermMatrix Selection::matrix(const TermKind& kind, uint64_t least_documents) const {
    const std::scoped_lock lock(index_.state_->mutex);
    return with_public_errors([&] {
        const index::Index& index = index_.state_->index;
        std::vector<RowRef> items(rows_->hits.size());
        std::ranges::transform(rows_->hits, items.begin(), &search::Hit::item);
        search::TermMatrix made = search::make_term_matrix(
            index, items, search::choose_terms(index, rows_->hits, kind.words, kind.field, !kind.stop_words),
            least_documents, check_);
        return TermMatrix{std::move(made.terms), std::move(made.row_starts), std::move(made.columns),
                          std::move(made.counts)};
    });
}

}  // namespace windrow::inline v1
