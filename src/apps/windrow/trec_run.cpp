#include "apps/windrow/trec_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/ascii.h"
#include "base/json.h"
#include "base/output.h"
#include "base/utf8.h"
#include "model/field_table.h"
#include "model/meta.h"
#include "pipeline/config/setting.h"

namespace windrow::apps {
namespace {

/// A run's columns are parted by spaces.
std::string as_column(std::string_view text) {
    std::string column = printable_line(text);
    std::ranges::replace(column, ' ', '_');
    return column;
}

std::string read_docno_field(const Arguments& arguments, const Schema& schema) {
    const std::string& key = schema.records.key;
    std::string name = to_lower(arguments.value("docno").value_or(key.empty() ? "id" : key));
    if (name.starts_with("meta.")) name.erase(0, 5);
    const std::optional<Field> field = schema.find_field(name);
    if (name != "id" && name != "name" && name != "path" &&
        !(field && schema.info(*field).has(FieldInfo::meta)))
        throw UsageError(fmt::format("--docno is id, name, path or a field of meta, not `{}`", name));
    return name;
}

/// Empty if the item has no such field.
std::string docno_of(const Item& item, const std::string& field, const Schema& schema) {
    for (const MetaField& each : parse_meta(item.meta)) {
        if (each.name == field) return as_column(each.values.at(0));
    }
    if (field == "id" && !schema.find_field(field)) return item.id.hex();
    return as_column(field == "name" ? item.name() : field == "path" ? item.path : std::string_view());
}

/// The first `limit` that have a docno, and of those that share one only the best, as trec_eval demands.
std::vector<std::pair<std::string, search::Hit>> choose(const index::Index& index, const search::Hits& hits,
                                                        const std::string& field, size_t limit) {
    for (size_t depth = limit;; depth *= 4) {
        std::vector<std::pair<std::string, search::Hit>> chosen;
        std::set<std::string> seen = {""};
        for (const search::Hit& hit : search::rank(index, hits, depth)) {
            const std::string docno = docno_of(index.item(hit.item), field, index.schema());
            if (seen.insert(docno).second) chosen.emplace_back(docno, hit);
            if (limit > 0 && chosen.size() == limit) return chosen;
        }
        if (limit == 0 || depth >= hits.size()) return chosen;
    }
}

}  // namespace

std::vector<Option> with_topic_options(std::vector<Option> options) {
    options.insert(options.end(),
                   {{"topics", "FILE", "write a TREC run of these topics, 1,000 hits each unless limited"},
                    {"topic-parts", "LIST", "the parts of a topic to search for, such as title,desc (title)"},
                    {"keep-stop-words", "", "search for a topic's articles, pronouns and the like too"},
                    {"docno", "FIELD", "what names an item in the run (the records' key, or id)"},
                    {"run-name", "NAME", "the run's last column (windrow)"}});
    return options;
}

std::vector<Topic> read_topics(const Arguments& arguments) {
    const pipeline::Given parts{"--topic-parts", {to_lower(arguments.value("topic-parts").value_or(""))}};
    return read_topics(arguments.value("topics").value(), parts.list());
}

ExitStatus print_trec_run(search::Searcher& searcher, const std::vector<Topic>& topics,
                          const Arguments& arguments) {
    const index::Index& index = searcher.index();
    for (const char* option : {"count", "fields", "explain", "unique"}) {
        if (arguments.has(option)) throw UsageError(fmt::format("--{} does not go with --topics", option));
    }
    const std::string field = read_docno_field(arguments, index.schema());
    const std::string run = as_column(arguments.value("run-name").value_or("windrow"));
    const uint64_t limit = arguments.number("limit", 1000);
    JsonWriter json;
    for (const Topic& topic : topics) {
        const search::Hits hits = searcher.search_topic(topic.text);
        uint64_t place = 0;
        for (const auto& [docno, hit] : choose(index, hits, field, limit)) {
            const double score = hit.real_score();
            ++place;
            if (!arguments.has("json")) {
                print_line(
                    fmt::format("{} Q0 {} {} {:.6f} {}", as_column(topic.number), docno, place, score, run));
                continue;
            }
            json.begin_object()
                .key("topic")
                .string(topic.number)
                .key("docno")
                .string(docno)
                .key("rank")
                .number(place);
            print_line(
                json.key("score").real(score).key("id").string(index.id(hit.item).hex()).end_object().take());
        }
        if (place == 0) print_diagnostic(fmt::format("topic {} has no hits", topic.number));
    }
    return exit_done;
}

}  // namespace windrow::apps
