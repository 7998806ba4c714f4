#include "search/searcher.h"

// Last, for the reason that it gives.
#include "apps/library/state.h"

#include <windrow/searcher.h>

namespace windrow::inline v1 {
namespace {

static_assert(static_cast<int>(Order::newest) == static_cast<int>(search::Order::newest) &&
              static_cast<int>(Order::oldest) == static_cast<int>(search::Order::oldest));

/// A message then names an entry as it would one in a file: "terms, line 2".
search::List make_list(const char* name, const std::vector<std::string>& texts) {
    search::List list{texts.empty() ? "" : name};
    for (const std::string& text : texts) list.entries.push_back({list.entries.size() + 1, text});
    return list;
}

search::MatchOptions make_options(bool scores, const std::function<void()>& check) {
    search::MatchOptions options{.scores = scores};
    if (check) options.check = check;
    return options;
}

}  // namespace

search::Request make_request(const Query& query) {
    const bool has_lists = !query.terms.empty() || !query.ids.empty();
    // Without lists, an empty text goes to the parser, which refuses it.
    return {.query = query.text.empty() && has_lists ? std::nullopt : std::optional(query.text),
            .terms = make_list("terms", query.terms),
            .ids = make_list("ids", query.ids),
            .within = query.within,
            .options = {query.syntax == Syntax::dtsearch ? search::Syntax::dtsearch : search::Syntax::windrow,
                        TimeZone(query.timezone)},
            .unique = query.unique};
}

uint64_t Searcher::count(const Query& query) const {
    Index::State& state = *index_.state_;
    const std::scoped_lock lock(state.mutex);
    return with_public_errors([&] {
        return search::Searcher(state.index, make_request(query), make_options(false, check_))
            .search({})
            .total;
    });
}

Results Searcher::search(const Query& query, const Page& page) const {
    Index::State& state = *index_.state_;
    const std::scoped_lock lock(state.mutex);
    return with_public_errors([&] {
        search::Searcher searcher(state.index, make_request(query), make_options(true, check_),
                                  &state.facets);
        const search::Results found =
            searcher.search({page.start, page.limit, static_cast<search::Order>(page.order)});
        Results results{found.total};
        results.hits.reserve(found.page.size());
        searcher.show(found.page, page.snippets, [&](const search::Hit& hit, const search::Snippet& snippet) {
            results.hits.push_back(
                {page.details ? read_item(state.index, hit.item) : Item{.id = state.index.id(hit.item).hex()},
                 hit.real_score(), snippet.text, snippet.marks});
        });
        return results;
    });
}

std::vector<std::string> Searcher::explain(const Query& query) const {
    Index::State& state = *index_.state_;
    const std::scoped_lock lock(state.mutex);
    return with_public_errors([&] {
        const search::Searcher searcher(state.index, make_request(query));
        std::vector<std::string> readings;
        for (const search::Criterion& criterion : searcher.criteria()) {
            if (!criterion.problem.empty()) throw UsageError(criterion.problem);
            readings.push_back(search::explain(criterion.query, state.index.schema(), searcher.zone()));
        }
        return readings;
    });
}

}  // namespace windrow::inline v1
