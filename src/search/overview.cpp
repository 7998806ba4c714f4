#include "search/overview.h"

#include <algorithm>
#include <ctime>
#include <map>
#include <set>

#include "base/json.h"
#include "base/time.h"
#include "index/format/unfinished.h"
#include "model/url.h"
#include "search/addresses/address_counts.h"
#include "search/timeline.h"

namespace windrow::search {
namespace {

constexpr size_t most_listed = 500;
constexpr size_t most_domains = 50;
constexpr size_t most_reasons = 10'000;
constexpr size_t examples_of_a_reason = 5;

struct Total {
    uint64_t items = 0;
    uint64_t bytes = 0;
    uint64_t in_trouble = 0;

    void add(const Item& item) {
        items += 1;
        bytes += item.size;
        in_trouble += is_trouble(item.outcome.status) ? 1 : 0;
    }

    JsonWriter& write_members(JsonWriter& json) const {
        return json.key("items")
            .number(items)
            .key("bytes")
            .number(bytes)
            .key("in_trouble")
            .number(in_trouble);
    }
};

struct Problem {
    uint64_t items = 0;
    /// The first by path, so that they do not depend on the order of rows.
    std::set<std::pair<std::string, ItemId>> examples;
};

struct Census {
    Total all;
    Total files;
    std::map<std::string, Total> kinds, types, custodians, statuses;
    std::map<std::pair<Status, std::string>, Problem> problems;
    Timeline timeline;

    void add(const Item& item) {
        all.add(item);
        if (!item.parent) files.add(item);
        kinds[std::string(name_of(item.kind))].add(item);
        types[item.type].add(item);
        custodians[item.custodian].add(item);
        statuses[std::string(name_of(item.outcome.status))].add(item);
        timeline.add(date_in(parse_meta(item.meta)));
        if (!is_trouble(item.outcome.status)) return;

        std::pair key(item.outcome.status, item.outcome.reason);
        if (problems.size() >= most_reasons && !problems.contains(key)) key.second = "other reasons";
        Problem& problem = problems[key];
        problem.items += 1;
        problem.examples.emplace(item.path, item.id);
        if (problem.examples.size() > examples_of_a_reason) problem.examples.erase(--problem.examples.end());
    }
};

/// The entries with the most items, and how many entries there are.
template <class Map, class WriteMembers>
void write_largest(JsonWriter& json, const Map& map, WriteMembers write_members) {
    std::vector<const typename Map::value_type*> entries;
    entries.reserve(map.size());
    for (const auto& entry : map) entries.push_back(&entry);
    std::ranges::stable_sort(entries, std::greater(), [](const auto* entry) { return entry->second.items; });
    entries.resize(std::min(entries.size(), most_listed));
    json.begin_object().key("distinct").number(map.size()).key("values").begin_array();
    for (const auto* entry : entries) {
        json.begin_object();
        write_members(entry->first, entry->second);
        json.end_object();
    }
    json.end_array().end_object();
}

void write_totals(JsonWriter& json, const std::map<std::string, Total>& totals) {
    write_largest(json, totals, [&](const std::string& value, const Total& total) {
        total.write_members(json.key("value").string(value));
    });
}

void write_problems(JsonWriter& json, const Census& census) {
    write_largest(json, census.problems, [&](const auto& key, const Problem& problem) {
        json.key("status").string(name_of(key.first)).key("reason").string(key.second);
        json.key("items").number(problem.items).key("examples").begin_array();
        for (const auto& [path, id] : problem.examples) {
            json.begin_object().key("id").string(id.hex()).key("path").string(path).end_object();
        }
        json.end_array();
    });
}

void write_domains(JsonWriter& json, const index::Index& index) {
    const AddressRanking domains = top_domains(index, most_domains);
    json.begin_object()
        .key("occurrences")
        .number(domains.occurrences)
        .key("distinct")
        .number(domains.distinct);
    json.key("values").begin_array();
    for (const AddressCount& domain : domains.top)
        json.begin_object()
            .key("value")
            .string(domain.name)
            .key("count")
            .number(domain.occurrences)
            .end_object();
    json.end_array().end_object();
}

}  // namespace

std::string name_of_index(const std::string& folder) {
    return std::string(base_name(canonical_place(folder)));
}

std::string count_overview(const index::Index& index, const Check& check) {
    Census census;
    index.for_each_item([&](RowRef row) {
        check();
        census.add(index.item(row));
    });

    JsonWriter json;
    json.begin_object().key("name").string(name_of_index(index.folder()));
    json.key("made").string(format_utc(std::time(nullptr)));
    json.key("files").number(census.files.items).key("file_bytes").number(census.files.bytes);
    json.key("items").number(census.all.items).key("in_trouble").number(census.all.in_trouble);
    write_totals(json.key("kinds"), census.kinds);
    write_totals(json.key("types"), census.types);
    write_totals(json.key("custodians"), census.custodians);
    write_totals(json.key("statuses"), census.statuses);
    census.timeline.write(json.key("timeline"));
    write_domains(json.key("domains"), index);
    write_problems(json.key("trouble"), census);
    return json.end_object().take();
}

std::string add_warnings(std::string overview, const index::Folder& index) {
    JsonWriter json;
    json.begin_array();
    for (const std::string& sentence : index::describe_unfinished(index)) json.string(sentence);
    return overview.insert(overview.size() - 1, R"(,"warnings":)" + json.end_array().take());
}

}  // namespace windrow::search
