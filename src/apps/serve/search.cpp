#include "apps/serve/search.h"

#include <algorithm>

#include "analysis/records/record_marks.h"
#include "apps/serve/items.h"
#include "review/selection.h"
#include "search/snippet.h"
#include "search/timeline.h"

namespace windrow::apps {
namespace {

constexpr uint64_t most_hits = 200;
constexpr uint64_t most_facet_values = 500;

search::Filters filters_of(const Request& request) {
    search::Filters filters;
    for (size_t facet = 0; facet < search::facet_names.size(); ++facet)
        filters.chosen[facet] = request.texts(search::facet_names[facet]);
    const std::string dates = request.text("date");
    filters.undated = dates == "none";
    if (dates.empty() || filters.undated) return filters;

    const size_t dots = dates.find("..");
    const std::string from = dates.substr(0, dots);
    const std::string to = dots == std::string::npos ? dates : dates.substr(dots + 2);
    const std::optional<Period> first = parse_period(from.empty() ? "0000" : from);
    const std::optional<Period> last = parse_period(to.empty() ? "9999" : to);
    if (!first || !last || first->first > last->last)
        throw UsageError("`date` is none, or such as 2001, 2001-06-30 or 2001-01..2001-06");
    filters.dates = {first->first, last->last};
    return filters;
}

/// The hits of a request's query, to be narrowed by its filters or by variations on them.
class Search {
  public:
    Search(const Request& request, const Reader& reader, bool scores)
        : reader_(reader),
          query_(query_of(request, reader.index.schema())),
          filters_(filters_of(request)),
          unique_(request.flag("unique")),
          matcher_(reader.matcher(scores)),
          matches_(matcher_.match(query_)) {}

    const search::Filters& filters() const { return filters_; }
    search::Hits filtered(const search::Filters& filters) const {
        return table().filter(reader_.index, reader_.check, matches_, filters);
    }

    /// Only after filtering, or a custodian's copy would vanish behind another's.
    search::Hits folded(search::Hits hits) const {
        reader_.check();
        return unique_ ? review::fold_copies(reader_.index, std::move(hits), reader_.check) : std::move(hits);
    }

    std::map<RowRef, search::Snippet> snippets(const search::Hits& hits) {
        return search::make_snippets(reader_.index, matcher_.postings(), query_, search::gather(hits));
    }

    /// Each count is the number of hits that there would be with that value as the facet's only choice, or
    /// for correspondents as a further one. Values that are chosen are always listed.
    search::FacetCounts count(search::Facet facet, size_t limit) const {
        search::Filters others = filters_;
        const std::vector<std::string> chosen = others.of(facet);
        if (!search::needs_every_choice(facet)) others.of(facet).clear();
        const search::Hits hits = filtered(others);
        const auto count_with = [&](const std::string& value) {
            search::Filters only;
            only.of(facet) = {value};
            return folded(table().filter(reader_.index, reader_.check, hits, only)).size();
        };

        search::FacetCounts counts = table().count(reader_.index, reader_.check, hits, facet, limit);
        if (unique_) {
            for (search::FacetValue& each : counts.values) each.count = count_with(each.value);
        }
        for (const std::string& value : chosen) {
            if (std::ranges::count(counts.values, value, &search::FacetValue::value) == 0)
                counts.values.push_back({value, count_with(value)});
        }
        std::ranges::stable_sort(counts.values, std::greater(), &search::FacetValue::count);
        return counts;
    }

  private:
    search::FacetTable& table() const { return reader_.snapshot.facets; }

    const Reader& reader_;
    search::Query query_;
    search::Filters filters_;
    bool unique_;
    search::Matcher matcher_;
    search::Hits matches_;
};

}  // namespace

search::Query query_of(const Request& request, const Schema& schema) {
    constexpr std::array<std::string_view, 2> syntaxes = {"windrow", "dtsearch"};
    const search::Syntax syntax =
        request.choice("syntax", syntaxes) == 0 ? search::Syntax::windrow : search::Syntax::dtsearch;
    return search::parse_query(request.text("q"), schema, {.syntax = syntax});
}

search::Hits page_of_hits(const Reader& reader, const search::Hits& hits, Order order, uint64_t start,
                          uint64_t limit) {
    if (limit == 0 || start >= hits.size()) return {};
    search::Hits page = hits;
    if (order != Order::relevance) {
        auto next = page.begin();
        reader.snapshot.facets.for_each_date(
            reader.index, reader.check, hits, [&](std::optional<int64_t> date) {
                (next++)->score = !date ? -INT64_MAX : order == Order::newest ? *date : -*date;
            });
    }
    page = search::rank(reader.index, std::move(page), start + limit);
    page.erase(page.begin(), page.begin() + static_cast<ptrdiff_t>(start));
    for (search::Hit& hit : page) hit = *std::ranges::lower_bound(hits, hit.item, {}, &search::Hit::item);
    return page;
}

void write_pieces(JsonWriter& json, std::string_view text, size_t begin, size_t end, Marks marks) {
    json.begin_array();
    for (const auto& [first, last] : marks) {
        const size_t mark_begin = std::max(first, begin);
        json.string(analysis::without_marks(text.substr(begin, mark_begin - begin)));
        begin = std::clamp(last, mark_begin, end);
        json.string(analysis::without_marks(text.substr(mark_begin, begin - mark_begin)));
    }
    json.string(analysis::without_marks(text.substr(begin, end - begin))).end_array();
}

Response get_search(const Request& request, const Reader& reader) {
    const auto order = static_cast<Order>(request.choice("sort", order_names));
    const uint64_t start = request.number("start", 0);
    const uint64_t limit = request.number("limit", 20, most_hits);
    Search search(request, reader, true);
    search::Hits hits = search.filtered(search.filters());
    const size_t with_copies = hits.size();
    hits = search.folded(std::move(hits));
    const search::Hits page = page_of_hits(reader, hits, order, start, limit);
    std::map<RowRef, search::Snippet> snippets = search.snippets(page);

    JsonWriter json;
    json.begin_object().key("total").number(hits.size()).key("folded").number(with_copies - hits.size());
    json.key("hits").begin_array();
    for (const search::Hit& hit : page) {
        const search::Snippet& snippet = snippets[hit.item];
        write_summary_members(json.begin_object(), reader.index, hit.item);
        json.key("score").real(static_cast<double>(hit.score) / search::score_scale);
        write_pieces(json.key("snippet"), snippet.text, 0, snippet.text.size(), snippet.marks);
        json.end_object();
    }
    return {json.end_array().end_object().take()};
}

Response get_facets(const Request& request, const Reader& reader) {
    const uint64_t limit = request.number("limit", 10, most_facet_values);
    const Search search(request, reader, false);
    JsonWriter json;
    json.begin_object();
    for (size_t facet = 0; facet < search::facet_names.size(); ++facet) {
        const search::FacetCounts counts = search.count(static_cast<search::Facet>(facet), limit);
        json.key(search::facet_names[facet]).begin_object().key("distinct").number(counts.distinct);
        json.key("values").begin_array();
        for (const search::FacetValue& each : counts.values)
            json.begin_object().key("value").string(each.value).key("count").number(each.count).end_object();
        json.end_array().end_object();
    }
    search::Timeline timeline;
    reader.snapshot.facets.for_each_date(reader.index, reader.check,
                                         search.folded(search.filtered(search.filters())),
                                         [&](std::optional<int64_t> date) { timeline.add(date); });
    timeline.write(json.key("timeline"));
    return {json.end_object().take()};
}

}  // namespace windrow::apps
