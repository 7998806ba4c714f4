#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "apps/serve/search.h"
#include "base/parsing.h"
#include "search/columns/likeness.h"
#include "search/relations/folding.h"
#include "search/timeline.h"

namespace windrow::apps {
namespace {

using search::Facet;
using search::FacetValue;
using Values = std::vector<FacetValue>;
/// Adds members to a value's object.
using Describe = std::function<void(std::string_view value)>;

constexpr uint64_t most_facet_values = 500;

std::string_view parent_of(std::string_view folder) {
    const size_t slash = folder.rfind('/');
    return folder.substr(0, slash == std::string_view::npos ? 0 : slash);
}

/// Each count is the number of hits that there would be with that value as the facet's only choice, or for
/// correspondents as a further one. Values that are chosen are always listed.
class FacetWriter {
  public:
    FacetWriter(JsonWriter& json, const Request& request, const Reader& reader)
        : json_(json),
          reader_(reader),
          limit_(request.number("limit", 10, most_facet_values)),
          selection_(request, reader, false),
          matches_(selection_.matches()) {
        if (!selection_.filters().empty()) filtered_ = selection_.narrow(matches_, selection_.filters());
        if (selection_.folds())
            folding_ = reader.snapshot.facets.folding_of(reader.index, reader.check, matches_);
    }

    const search::Filters& filters() const { return selection_.filters(); }

    void write_list(const Facet& facet, const Describe& describe = {}) {
        const search::Hits& hits = hits_for(facet);
        json_.begin_object();
        write_values(facet, hits, selection_.count(hits, facet), chosen(facet), describe);
        json_.end_object();
    }

    /// A list for the top, for each open folder, and for each on the way to a chosen or an only one.
    void write_folders(const std::vector<std::string>& opened) {
        const Facet facet{"folder"};
        const search::Hits& hits = hits_for(facet);
        const Values all = selection_.count(hits, facet);
        std::unordered_set<std::string_view> parents;
        for (const FacetValue& each : all) parents.insert(parent_of(each.value));

        std::set<std::string_view> open(opened.begin(), opened.end());
        std::set<std::string> listed;
        for (const std::string& choice : chosen(facet)) {
            for (std::string_view folder = choice; !folder.empty(); folder = parent_of(folder)) {
                listed.emplace(folder);
                open.insert(*parents.insert(parent_of(folder)).first);
            }
        }
        open.insert("");

        json_.begin_array();
        // A subfolder sorts after its folder, so this reaches those that it adds.
        for (const std::string_view folder : open) {
            reader_.check();
            if (!folder.empty() && !parents.contains(folder)) continue;
            const auto is_child = [&](std::string_view each) { return parent_of(each) == folder; };
            Values children;
            std::ranges::copy_if(all, std::back_inserter(children), is_child, &FacetValue::value);
            if (children.size() == 1) open.insert(children[0].value);
            std::vector<std::string> always;
            std::ranges::copy_if(listed, std::back_inserter(always), is_child);
            json_.begin_object().key("folder").string(folder);
            write_values(facet, hits, std::move(children), always, [&](std::string_view value) {
                json_.key("has_folders").boolean(parents.contains(value));
            });
            json_.end_object();
        }
        json_.end_array();
    }

    void write_timeline(search::DateOf owner) {
        const search::Hits& hits = filtered_ ? *filtered_ : matches_;
        search::Timeline timeline;
        const auto add_all = [&](const search::Hits& counted) {
            reader_.snapshot.facets.for_each_date(reader_.index, reader_.check, counted, owner,
                                                  [&](std::optional<int64_t> date) { timeline.add(date); });
        };
        folding_ ? add_all(folding_->fold(hits)) : add_all(hits);
        timeline.write(json_);
    }

  private:
    const std::vector<std::string>& chosen(const Facet& facet) const {
        static const std::vector<std::string> none;
        const auto found = filters().chosen.find(facet);
        return found == filters().chosen.end() ? none : found->second;
    }

    /// Valid until the next call.
    const search::Hits& hits_for(const Facet& facet) {
        if (!filtered_) return matches_;
        if (chosen(facet).empty() || facet.needs_every_choice()) return *filtered_;
        search::Filters others = filters();
        others.chosen.erase(facet);
        return widened_ = selection_.narrow(matches_, others);
    }

    void write_values(const Facet& facet, const search::Hits& hits, Values values,
                      const std::vector<std::string>& always, const Describe& describe) {
        const auto those_with = [&](const search::Hits& some, std::string_view value) {
            return selection_.narrow(some, {{{facet, {std::string(value)}}}});
        };
        json_.key("distinct").number(values.size());
        const auto end = values.begin() + static_cast<ptrdiff_t>(std::min(limit_, values.size()));
        std::partial_sort(values.begin(), end, values.end(), [](const FacetValue& a, const FacetValue& b) {
            return std::tie(b.count, a.value) < std::tie(a.count, b.value);
        });
        values.erase(end, values.end());
        for (const std::string& value : always) {
            if (std::ranges::count(values, value, &FacetValue::value) == 0)
                values.push_back({value, those_with(hits, value).size()});
        }
        if (folding_) {
            const search::Hits contested = search::among(folding_->contested(), hits);
            for (FacetValue& each : values) {
                const search::Hits with_copies = those_with(contested, each.value);
                each.count -= with_copies.size() - folding_->fold(with_copies).size();
            }
        }
        std::ranges::stable_sort(values, std::greater(), &FacetValue::count);

        json_.key("values").begin_array();
        for (const FacetValue& each : values) {
            json_.begin_object().key("value").string(each.value).key("count").number(each.count);
            if (describe) describe(each.value);
            json_.end_object();
        }
        json_.end_array();
    }

    JsonWriter& json_;
    const Reader& reader_;
    size_t limit_;
    Selection selection_;
    search::Hits matches_;
    /// Nothing if there is no filter.
    std::optional<search::Hits> filtered_;
    search::Hits widened_;
    std::optional<search::Folding> folding_;
};

Describe name_clusters(JsonWriter& json, const index::Index& index) {
    return [&json, clusters = search::read_clusters(index)](std::string_view value) {
        constexpr size_t words_in_a_name = 3;
        const size_t number = exact_number<size_t>(value).value_or(0);
        if (number == 0 || number > clusters.size()) return;
        const std::span<const std::string> words = clusters[number - 1].words;
        json.key("label").string(
            fmt::to_string(fmt::join(words.first(std::min(words.size(), words_in_a_name)), ", ")));
    };
}

/// A field may take long to read, so most are counted only when they are asked for.
void write_fields(JsonWriter& json, FacetWriter& writer, const Request& request, const index::Index& index) {
    std::vector<std::string> names = search::facet_fields(index.schema());
    const std::vector<std::string> asked = request.texts("field");
    // Counting one that does not exist gives the error.
    std::ranges::copy_if(asked, std::back_inserter(names),
                         [&](const std::string& name) { return std::ranges::count(names, name) == 0; });
    json.begin_object();
    for (const std::string& name : names) {
        const ColumnField* column = index.schema().find_column(name);
        const bool is_cluster = column != nullptr && column->maker == search::cluster_maker;
        json.key(name);
        if (is_cluster || (column != nullptr && name == "language") || std::ranges::count(asked, name) > 0 ||
            writer.filters().chosen.contains({name, true})) {
            writer.write_list({name, true}, is_cluster ? name_clusters(json, index) : Describe());
        } else {
            json.string_or_null("");
        }
    }
    json.end_object();
}

}  // namespace

Response get_facets(const Request& request, const Reader& reader) {
    JsonWriter json;
    FacetWriter writer(json, request, reader);
    json.begin_object();
    for (const char* name : {"custodian", "type", "status", "correspondent", "tag"}) {
        json.key(name);
        writer.write_list({name});
    }
    json.key("folders");
    writer.write_folders(request.texts("open"));
    write_fields(json.key("fields"), writer, request, reader.index);
    json.key("timeline");
    writer.write_timeline(static_cast<search::DateOf>(request.choice("timeline", search::date_names)));
    return {json.end_object().take()};
}

}  // namespace windrow::apps
