#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "search/facets.h"
#include "search/match/matcher.h"
#include "search/ranking/ranker.h"
#include "search/request.h"
#include "search/snippet.h"

namespace windrow::search {

/// One query of a request.
struct Criterion {
    /// A query to withhold by is only added by review::Selector, and does not affect the hits.
    enum class Role : uint8_t { query, term, within, withhold };

    Role role;
    /// Such as "--within" or "terms.txt, line 7". Empty for the query itself.
    std::string place;
    /// In its list; else 0.
    uint64_t line = 0;
    std::string text;
    Query query = {};
    /// Why a term cannot be run, with its place; else empty.
    std::string problem = {};

    std::string locate(const std::exception& error) const {
        return place.empty() ? error.what() : place + ": " + error.what();
    }
};

/// Ties are broken by id, and undated items come last.
enum class Order : uint8_t { relevance, newest, oldest };

constexpr std::array<std::string_view, 3> order_names = {"relevance", "newest", "oldest"};

/// Which hits to rank. The default is none, for a count.
struct Page {
    static constexpr uint64_t all = UINT64_MAX;

    uint64_t start = 0;
    uint64_t limit = 0;
    Order order = Order::relevance;
};

struct Results {
    uint64_t total = 0;
    /// The hits that Request::unique took out of the total.
    uint64_t folded = 0;
    /// In the page's order.
    std::vector<Hit> page;
};

/// An entry that is not the id or Bates number of an item in the index is a UsageError.
Hits find_ids(const index::Index& index, const List& list);

/// Runs one request: parses, matches, filters, folds copies, ranks and makes snippets. The library, the
/// commands and the server all search through it. A query that cannot be read or run is a UsageError that
/// names it.
class Searcher {
  public:
    /// `facets` is needed only for filters and for an order by date.
    Searcher(const index::Index& index, const Request& request, const MatchOptions& options = {},
             FacetTable* facets = nullptr);

    /// From now on the hits are scored by this model, in place of Xapian's BM25.
    void rank_by(const RankingModel& model) { model_ = model; }

    Results search(const Page& page, const Filters& filters = {});
    /// All items in the scope that have any of a topic's words, scored by the model.
    Hits search_topic(std::string_view text);
    /// For an index in object storage, fetches at once what it takes to show the start of a page.
    /// `only_headings` says that no more of an item is shown than Index::heading.
    void prefetch(const std::vector<Hit>& page, bool with_snippets, bool only_headings = false);
    /// Calls `take` for each hit of a page, in order. The snippet is empty unless it is wanted.
    void show(const std::vector<Hit>& page, bool with_snippets,
              const std::function<void(const Hit&, const Snippet&)>& take);
    /// The byte ranges in Index::document(row) of the words that match, in order.
    std::vector<std::pair<size_t, size_t>> marks(RowRef row) {
        return find_marks(index_, postings(), shown_query(), row);
    }

    // The steps of search(), for reports and facets.

    /// The items that the ids and `within` leave. Nothing stands for all items.
    const std::optional<Hits>& scope();
    /// All hits, neither filtered nor folded.
    Hits hits();
    /// The hits if this were the request's only query or term.
    Hits hits_of(const Criterion& criterion) { return match(criterion, scope()); }
    Hits filter(Hits hits, const Filters& filters) const;
    /// Call it after filter(), or a custodian's copy would vanish behind another's.
    Hits fold(Hits hits) const;
    std::vector<Hit> rank_page(Hits hits, const Page& page) const;

    /// The query and terms, whose matches snippets and marks show.
    Query shown_query() const;

    const index::Index& index() const { return index_; }
    const QueryOptions& options() const { return options_; }
    const TimeZone& zone() const { return options_.zone; }
    Postings& postings() { return matcher_.postings(); }
    /// Bad terms are here too. They are an error only once they are run.
    const std::vector<Criterion>& criteria() const { return criteria_; }

  protected:
    void add(Criterion::Role role, std::string place, uint64_t line, const std::string& text,
             const QueryOptions& options);
    Hits match(const Criterion& criterion, const std::optional<Hits>& within);

  private:
    Plan plan(const Criterion& criterion);
    Hits hits_of_terms();
    Ranker& ranker();
    Hits rescore(Hits hits);
    /// As search(), without holding all hits.
    Results stream(const Page& page);

    const index::Index& index_;
    QueryOptions options_;
    bool unique_;
    Check check_;
    FacetTable* facets_;
    Matcher matcher_;
    std::vector<Criterion> criteria_;
    std::optional<RankingModel> model_;
    std::optional<Ranker> ranker_;
    std::optional<Hits> scope_;
    bool scope_is_known_ = false;
};

}  // namespace windrow::search
