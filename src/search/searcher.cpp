#include "search/searcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "search/bates_numbers.h"
#include "search/match/prefetch.h"
#include "search/relations/folding.h"

namespace windrow::search {

using Role = Criterion::Role;

Hits find_ids(const index::Index& index, const List& list) {
    std::vector<std::pair<ItemId, const ListEntry*>> ids;
    Hits hits;
    std::optional<BatesNumbers> numbers;
    for (const ListEntry& entry : list.entries) {
        if (const std::optional<ItemId> id = ItemId::parse(entry.text)) {
            ids.emplace_back(*id, &entry);
            continue;
        }
        const std::vector<RowRef> rows = (numbers ? *numbers : numbers.emplace(index)).find(entry.text);
        if (rows.empty())
            throw UsageError(
                fmt::format("{}: `{}` is not an id, which has 32 hex digits, or an item's Bates number",
                            list.place_of(entry), entry.text));
        for (const RowRef row : rows) hits.push_back({row});
    }
    // In this order, each block of the table is unpacked once.
    std::ranges::sort(ids);
    for (const auto& [id, entry] : ids) {
        const std::optional<RowRef> row = index.find(id);
        if (!row)
            throw UsageError(fmt::format("{}: the index has no item {}", list.place_of(*entry), entry->text));
        hits.push_back({*row});
    }
    return gather(std::move(hits));
}

Searcher::Searcher(const index::Index& index, const Request& request, const MatchOptions& options,
                   FacetTable* facets)
    : index_(index),
      options_(request.options),
      unique_(request.unique),
      check_(options.check),
      facets_(facets),
      matcher_(prefetch_start(index, request, options.scores), options) {
    if (request.query) add(Role::query, {}, 0, *request.query, options_);
    for (const ListEntry& term : request.terms.entries)
        add(Role::term, request.terms.place_of(term), term.line, term.text, options_);
    for (const std::string& text : request.within) add(Role::within, "--within", 0, text, options_);
    if (!request.ids.path.empty()) scope_ = find_ids(index, request.ids);
}

void Searcher::add(Role role, std::string place, uint64_t line, const std::string& text,
                   const QueryOptions& options) {
    Criterion& criterion = criteria_.emplace_back(Criterion{role, std::move(place), line, text});
    try {
        criterion.query = parse_query(text, index_.schema(), options);
    } catch (const UsageError& error) {
        // A QueryError also tells the caller where in the query the fault is.
        if (role == Role::query) throw;
        criterion.problem = criterion.locate(error);
        if (role != Role::term) throw UsageError(criterion.problem);
    }
}

Hits Searcher::match(const Criterion& criterion, const std::optional<Hits>& within) {
    if (!criterion.problem.empty()) throw UsageError(criterion.problem);
    // The words of a whole list's wildcards would add up.
    if (criterion.line > 0) postings().forget();
    try {
        prefetch_words(postings(), criterion.query);
        return within ? matcher_.match_within(criterion.query, *within) : matcher_.match(criterion.query);
    } catch (const UsageError& error) {
        throw UsageError(criterion.locate(error));
    }
}

const std::optional<Hits>& Searcher::scope() {
    if (scope_is_known_) return scope_;
    for (const Criterion& criterion : criteria_) {
        if (criterion.role == Role::within) scope_ = match(criterion, scope_);
    }
    scope_is_known_ = true;
    return scope_;
}

Hits Searcher::hits_of_terms() {
    HitsUnion any;
    for (const Criterion& term : criteria_) {
        if (term.role == Role::term) any.add(hits_of(term));
    }
    return any.take();
}

Hits Searcher::hits() {
    std::optional<Hits> hits;
    if (std::ranges::count(criteria_, Role::term, &Criterion::role) > 0) hits = hits_of_terms();
    const auto query = std::ranges::find(criteria_, Role::query, &Criterion::role);
    if (query != criteria_.end()) return hits ? intersect(*hits, match(*query, hits)) : hits_of(*query);
    return hits ? std::move(*hits) : hits_of({Role::query});
}

Hits Searcher::filter(Hits hits, const Filters& filters) const {
    if (filters.empty()) return hits;
    assert(facets_ != nullptr);
    return facets_->filter(index_, check_, std::move(hits), filters);
}

Hits Searcher::fold(Hits hits) const {
    check_();
    if (!unique_) return hits;
    if (facets_ == nullptr) return fold_copies(index_, std::move(hits), check_);
    const Folding folding = facets_->folding_of(index_, check_, hits);
    return folding.fold(std::move(hits));
}

std::vector<Hit> Searcher::rank_page(Hits hits, const Page& page) const {
    if (page.limit == 0 || page.start >= hits.size()) return {};
    const size_t end = page.start + std::min(page.limit, hits.size() - page.start);
    std::vector<Hit> ranked;
    if (page.order == Order::relevance) {
        ranked = rank(index_, std::move(hits), end);
    } else {
        assert(facets_ != nullptr);
        // The dates stand in for the scores while the hits are ranked.
        Hits dated = hits;
        auto next = dated.begin();
        facets_->for_each_date(index_, check_, hits, DateOf::item, [&](std::optional<int64_t> date) {
            (next++)->score = !date ? -INT64_MAX : page.order == Order::newest ? *date : -*date;
        });
        ranked = rank(index_, std::move(dated), end);
        for (Hit& hit : ranked) hit = *std::ranges::lower_bound(hits, hit.item, {}, &Hit::item);
    }
    ranked.erase(ranked.begin(), ranked.begin() + static_cast<ptrdiff_t>(page.start));
    return ranked;
}

Plan Searcher::plan(const Criterion& criterion) {
    try {
        prefetch_words(postings(), criterion.query);
        return matcher_.plan(criterion.query);
    } catch (const UsageError& error) {
        throw UsageError(criterion.locate(error));
    }
}

Results Searcher::stream(const Page& page) {
    std::vector<Plan> all;
    // The terms come first, as each makes the postings forget what the plans before it point to.
    const bool has_terms = std::ranges::count(criteria_, Role::term, &Criterion::role) > 0;
    if (has_terms) all.push_back(Plan::of(hits_of_terms()));
    if (!has_terms && scope_) all.push_back(Plan::within(*scope_));
    for (const Criterion& criterion : criteria_) {
        if (criterion.role == Role::query) all.push_back(plan(criterion));
        if (criterion.role == Role::within && !scope_is_known_)
            all.emplace_back(plan(criterion)).drop_scores();
    }
    const uint64_t end = page.limit == 0 ? 0 : page.start + std::min(page.limit, Page::all - page.start);
    Matcher::Found found = matcher_.find(Plan::all_of(std::move(all)), end);
    return {found.total, 0, rank_page(std::move(found.best), page)};
}

Ranker& Searcher::ranker() {
    return ranker_ ? *ranker_ : ranker_.emplace(matcher_, model_.value_or(RankingModel()), options_.stemmer);
}

Hits Searcher::search_topic(std::string_view text) {
    const std::optional<Hits>& within = scope();
    return ranker().rank(ranker().read_prose(text), within ? &*within : nullptr);
}

Hits Searcher::rescore(Hits hits) {
    const Query query = shown_query();
    std::vector<Phrase> phrases;
    const std::function<void(const Query&)> collect = [&](const Query& part) {
        if (const auto* phrase = std::get_if<Phrase>(&part.node); phrase != nullptr && phrase->has_positions)
            phrases.push_back(*phrase);
        if (!std::holds_alternative<Not>(part.node)) std::ranges::for_each(operands_of(part), collect);
    };
    collect(query);
    for (Hit& hit : hits) hit.score = 0;
    return unite(hits, ranker().rank(std::move(phrases), &hits));
}

Results Searcher::search(const Page& page, const Filters& filters) {
    if (!unique_ && !(model_ && page.limit > 0) && filters.empty() &&
        (page.order == Order::relevance || page.limit == 0))
        return stream(page);
    Hits found = filter(hits(), filters);
    if (model_) found = rescore(std::move(found));
    const size_t with_copies = found.size();
    found = fold(std::move(found));
    return {found.size(), with_copies - found.size(), rank_page(std::move(found), page)};
}

void Searcher::prefetch(const std::vector<Hit>& page, bool with_snippets, bool only_headings) {
    constexpr size_t most_hits = 1024;
    // Finding the matches hit by hit opens the query's cursors for each.
    constexpr size_t most_matched_alone = 100;
    const index::Folder& folder = index_.storage();
    const bool reads_text = with_snippets && index_.schema().text;
    folder.prefetch(std::min(page.size(), most_hits), [&](size_t at) {
        const RowRef item = page[at].item;
        const auto read_item = [&] {
            only_headings ? index_.prefetch_heading(item) : index_.prefetch_item(item);
        };
        const auto read_text = [&] {
            if (reads_text && !index_.is_in_parts(item)) index_.document(item, 0, 1);
        };
        const auto read_matches = [&] {
            if (reads_text && at < most_matched_alone)
                make_snippets(index_, postings(), shown_query(), {page[at]});
        };
        folder.prefetch_each(read_item, read_text, read_matches);
    });
}

Query Searcher::shown_query() const {
    AnyOf shown;
    for (const Criterion& criterion : criteria_) {
        if (criterion.role == Role::query || criterion.role == Role::term)
            shown.operands.push_back(criterion.query);
    }
    return {std::move(shown)};
}

void Searcher::show(const std::vector<Hit>& page, bool with_snippets,
                    const std::function<void(const Hit&, const Snippet&)>& take) {
    constexpr size_t hits_at_a_time = 1024;
    if (!with_snippets) {
        for (const Hit& hit : page) take(hit, {});
        return;
    }
    const Query query = shown_query();
    for (size_t first = 0; first < page.size(); first += hits_at_a_time) {
        const auto batch = std::span(page).subspan(first, std::min(hits_at_a_time, page.size() - first));
        std::map<RowRef, Snippet> snippets =
            make_snippets(index_, postings(), query, gather({batch.begin(), batch.end()}));
        for (const Hit& hit : batch) take(hit, snippets[hit.item]);
    }
}

}  // namespace windrow::search
