#include "apps/serve/search.h"

#include <algorithm>

#include "analysis/records/record_marks.h"
#include "apps/serve/items.h"
#include "search/mining/term_table.h"
#include "search/timeline.h"
#include "search/warnings.h"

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

search::Request query_and_folding_of(const Request& request) {
    search::Request wanted = query_of(request);
    wanted.unique = request.flag("unique");
    return wanted;
}

/// Counts the hits of a request's query under variations on its filters.
class FacetCounter {
  public:
    FacetCounter(const Request& request, const Reader& reader)
        : reader_(reader),
          request_(query_and_folding_of(request)),
          searcher_(reader.searcher(request_, false)),
          filters_(filters_of(request)),
          matches_(searcher_.hits()) {}

    search::Hits hits() const { return searcher_.fold(searcher_.filter(matches_, filters_)); }

    /// Each count is the number of hits that there would be with that value as the facet's only choice, or
    /// for correspondents as a further one. Values that are chosen are always listed.
    search::FacetCounts count(search::Facet facet, size_t limit) const {
        search::Filters others = filters_;
        const std::vector<std::string> chosen = others.of(facet);
        if (!search::needs_every_choice(facet)) others.of(facet).clear();
        const search::Hits hits = searcher_.filter(matches_, others);
        const auto count_with = [&](const std::string& value) {
            search::Filters only;
            only.of(facet) = {value};
            return searcher_.fold(searcher_.filter(hits, only)).size();
        };

        search::FacetCounts counts =
            reader_.snapshot.facets.count(reader_.index, reader_.check, hits, facet, limit);
        if (request_.unique) {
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
    const Reader& reader_;
    search::Request request_;
    search::Searcher searcher_;
    search::Filters filters_;
    search::Hits matches_;
};

search::FacetCounts count_values(const Reader& reader, const search::Hits& hits, const std::string& field,
                                 size_t limit) {
    search::TermTable table = search::total_terms(
        reader.index, hits, search::choose_terms(reader.index, hits, 1, field, false), 0, reader.check);
    std::ranges::stable_sort(table.commonest, std::greater(), &search::TermTotal::documents);
    search::FacetCounts counts;
    counts.distinct = table.distinct;
    for (search::TermTotal& each : std::span(table.commonest).first(std::min(limit, table.commonest.size())))
        counts.values.push_back({std::move(each.term), each.documents});
    return counts;
}

void write_counts(JsonWriter& json, const search::FacetCounts& counts) {
    json.begin_object().key("distinct").number(counts.distinct).key("values").begin_array();
    for (const search::FacetValue& each : counts.values)
        json.begin_object().key("value").string(each.value).key("count").number(each.count).end_object();
    json.end_array().end_object();
}

}  // namespace

search::Request query_of(const Request& request) {
    constexpr std::array<std::string_view, 2> syntaxes = {"windrow", "dtsearch"};
    const search::Syntax syntax =
        request.choice("syntax", syntaxes) == 0 ? search::Syntax::windrow : search::Syntax::dtsearch;
    return {.query = request.text("q"), .options = {syntax}};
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
    const auto order = static_cast<search::Order>(request.choice("sort", search::order_names));
    const uint64_t start = request.number("start", 0);
    const uint64_t limit = request.number("limit", 20, most_hits);
    search::Searcher searcher = reader.searcher(query_and_folding_of(request));
    const search::Results results = searcher.search({start, limit, order}, filters_of(request));

    JsonWriter json;
    json.begin_object().key("total").number(results.total).key("folded").number(results.folded);
    json.key("warnings").begin_array();
    for (const search::Criterion& criterion : searcher.criteria()) {
        for (const std::string& warning :
             search::QueryChecker(reader.index).warnings(criterion, searcher.options()))
            json.string(warning);
    }
    json.end_array().key("hits").begin_array();
    searcher.prefetch(results.page, true);
    searcher.show(results.page, true, [&](const search::Hit& hit, const search::Snippet& snippet) {
        write_summary_members(json.begin_object(), reader.index, hit.item);
        json.key("score").real(hit.real_score());
        write_pieces(json.key("snippet"), snippet.text, 0, snippet.text.size(), snippet.marks);
        json.end_object();
    });
    return {json.end_array().end_object().take()};
}

Response get_facets(const Request& request, const Reader& reader) {
    const uint64_t limit = request.number("limit", 10, most_facet_values);
    const FacetCounter counter(request, reader);
    JsonWriter json;
    json.begin_object();
    for (size_t facet = 0; facet < search::facet_names.size(); ++facet) {
        write_counts(json.key(search::facet_names[facet]),
                     counter.count(static_cast<search::Facet>(facet), limit));
    }
    if (const std::string field = request.text("field"); !field.empty())
        write_counts(json.key("field"), count_values(reader, counter.hits(), field, limit));
    search::Timeline timeline;
    reader.snapshot.facets.for_each_date(reader.index, reader.check, counter.hits(),
                                         [&](std::optional<int64_t> date) { timeline.add(date); });
    timeline.write(json.key("timeline"));
    return {json.end_object().take()};
}

}  // namespace windrow::apps
