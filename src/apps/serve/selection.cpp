#include "apps/serve/selection.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/words/periods.h"
#include "analysis/words/values.h"
#include "base/ascii.h"
#include "review/tags/prediction.h"

namespace windrow::apps {
namespace {

Period read_typed_period(std::string_view typed) {
    if (const std::optional<Period> period = parse_period(typed)) return *period;
    if (analysis::read_date(typed).is_ambiguous)
        throw UsageError(fmt::format(
            "`{}` can be read in two ways; name the month, or write the year first as in 2001-06-30", typed));
    if (const std::optional<Period> period = analysis::read_period(typed)) return *period;
    throw UsageError(fmt::format("`{}` is no date such as 2001, 2001-06-30 or 30 June 2001", typed));
}

/// Either end may be left out.
Period read_range(std::string_view range) {
    const size_t dots = range.find("..");
    const std::string_view from = trim(range.substr(0, dots));
    const std::string_view to = dots == std::string_view::npos ? from : trim(range.substr(dots + 2));
    const Period period{from.empty() ? INT64_MIN : read_typed_period(from).first,
                        to.empty() ? INT64_MAX : read_typed_period(to).last};
    if (period.first > period.last)
        throw UsageError(fmt::format("the dates from {} to {} end before they start", from, to));
    return period;
}

search::Filters filters_of(const Request& request) {
    search::Filters filters;
    const auto add = [&](const search::Facet& facet) {
        for (std::string& value : request.texts(facet.name))
            filters.chosen[facet].push_back(std::move(value));
    };
    for (const std::string_view name : search::built_in_facets) add({std::string(name)});
    add(tag_facet);
    for (const std::string& choice : request.texts("has")) {
        const size_t colon = choice.find(':');
        if (colon == std::string::npos) throw UsageError("`has` is a field and a value, such as language:de");
        filters.chosen[{choice.substr(0, colon), true}].push_back(choice.substr(colon + 1));
    }
    for (size_t owner = 0; owner < search::date_names.size(); ++owner) {
        const std::string range = request.text(search::date_names[owner]);
        if (range.empty()) continue;
        filters.dates[static_cast<search::DateOf>(owner)] =
            range == "none" ? std::nullopt : std::optional(read_range(range));
    }
    return filters;
}

search::Request query_and_folding_of(const Request& request) {
    search::Request wanted = query_of(request);
    wanted.unique = request.flag("unique");
    return wanted;
}

std::vector<std::string> verdicts_of(const Request& request) {
    if (request.text("yes").empty() && request.text("no").empty()) return {};
    if (request.text("yes").empty() || request.text("no").empty() ||
        index::tag_key(request.text("yes")) == index::tag_key(request.text("no")))
        throw UsageError("a queue needs two different tags, one for yes and one for no");
    return {index::check_tag_name(request.text("yes")), index::check_tag_name(request.text("no"))};
}

/// Gives the place of each hit that is among the items. It walks the shorter list, and searches the longer.
void for_each_common(const search::Hits& hits, const std::vector<RowRef>& items, auto take) {
    constexpr size_t steps_of_a_search = 16;
    const bool searches_hits = hits.size() > steps_of_a_search * items.size();
    const bool searches_items = items.size() > steps_of_a_search * hits.size();
    auto item = items.begin();
    for (auto hit = hits.begin(); hit != hits.end() && item != items.end();) {
        if (hit->item < *item) {
            hit = searches_hits ? std::ranges::lower_bound(hit, hits.end(), *item, {}, &search::Hit::item)
                                : hit + 1;
        } else if (*item < hit->item) {
            item = searches_items ? std::lower_bound(item, items.end(), hit->item) : item + 1;
        } else {
            take(hit++ - hits.begin());
        }
    }
}

void keep_where(search::Hits& hits, const std::vector<bool>& flags, bool wanted) {
    size_t kept = 0;
    for (size_t at = 0; at < hits.size(); ++at) {
        if (flags[at] == wanted) hits[kept++] = hits[at];
    }
    hits.resize(kept);
}

}  // namespace

search::Request query_of(const Request& request) {
    constexpr std::array<std::string_view, 2> syntaxes = {"windrow", "dtsearch"};
    const search::Syntax syntax =
        request.choice("syntax", syntaxes) == 0 ? search::Syntax::windrow : search::Syntax::dtsearch;
    return {.query = request.text("q"), .options = {syntax}};
}

Selection::Selection(const Request& request, const Reader& reader, bool scores)
    : request_(request),
      reader_(reader),
      query_(query_and_folding_of(request)),
      searcher_(reader.searcher(query_, scores)),
      filters_(filters_of(request)),
      verdicts_(verdicts_of(request)) {}

const TagList& Selection::tags() {
    return tags_ ? *tags_ : tags_.emplace(reader_.snapshot.tags.list());
}

std::string Selection::tag_damage() {
    try {
        tags();
        return {};
    } catch (const DamageError& error) {
        return error.what();
    }
}

std::vector<bool> Selection::find_tagged(const search::Hits& hits, const std::vector<std::string>& names) {
    std::vector<bool> found(hits.size());
    const auto mark = [&](const TaggedItems& tag, bool value) {
        for_each_common(hits, tag.items, [&](size_t at) { found[at] = value; });
    };
    if (std::ranges::count(names, "") > 0) {
        found.flip();
        for (const auto& tag : tags()) mark(*tag, false);
    }
    for (const std::string& name : names) {
        const auto tag = std::ranges::find(tags(), index::tag_key(name), &TaggedItems::key);
        if (tag != tags().end()) mark(**tag, true);
    }
    return found;
}

search::Hits Selection::matches() {
    search::Hits hits = searcher_.hits();
    if (!verdicts_.empty()) keep_where(hits, find_tagged(hits, verdicts_), false);
    return hits;
}

search::Hits Selection::narrow(search::Hits hits, search::Filters filters) {
    if (const auto choice = filters.chosen.extract(tag_facet))
        keep_where(hits, find_tagged(hits, choice.mapped()), true);
    return searcher_.filter(std::move(hits), filters);
}

search::Results Selection::search(uint64_t start, uint64_t limit) {
    constexpr std::array<std::string_view, 4> orders = {search::order_names[0], search::order_names[1],
                                                        search::order_names[2], "predicted"};
    const size_t order = request_.choice("sort", orders);
    const bool is_predicted = order == search::order_names.size();
    const search::Page page{start, limit,
                            is_predicted ? search::Order::relevance : static_cast<search::Order>(order)};
    if (is_predicted && verdicts_.empty())
        throw UsageError("the predicted order needs the tags `yes` and `no`");
    if (verdicts_.empty() && !filters_.chosen.contains(tag_facet)) return searcher_.search(page, filters_);

    search::Hits found = narrow(matches(), filters_);
    const size_t with_copies = found.size();
    found = searcher_.fold(std::move(found));
    const size_t total = found.size();
    if (is_predicted && limit > 0 && total > 0) {
        const review::Coding coding =
            review::read_coding(reader_.index, verdicts_[0], verdicts_[1], std::move(found));
        if (coding.yes.empty())
            throw UsageError(
                fmt::format("nothing to learn from: first tag a relevant item `{}`", verdicts_[0]));
        found = review::predict(searcher_.postings(), coding);
    }
    return {total, with_copies - total, searcher_.rank_page(std::move(found), page)};
}

std::vector<search::FacetValue> Selection::count(const search::Hits& hits, const search::Facet& facet) {
    if (facet != tag_facet) return reader_.snapshot.facets.count(reader_.index, reader_.check, hits, facet);
    std::vector<search::FacetValue> values;
    if (!tag_damage().empty() || tags().empty()) return values;
    std::vector<bool> is_tagged(hits.size());
    uint64_t untagged = hits.size();
    for (const auto& tag : tags()) {
        uint64_t count = 0;
        for_each_common(hits, tag->items, [&](size_t at) {
            ++count;
            untagged -= is_tagged[at] ? 0 : 1;
            is_tagged[at] = true;
        });
        if (count > 0) values.push_back({tag->name, count});
    }
    if (untagged > 0) values.push_back({"", untagged});
    return values;
}

}  // namespace windrow::apps
