// The commands that show how words are used: terms and concordance.

#include <fmt/core.h>

#include "apps/windrow/criteria_options.h"
#include "base/json.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "index/remote/open_folder.h"
#include "review/selector.h"
#include "search/match/extents.h"
#include "search/mining/concordance.h"
#include "search/mining/term_table.h"

namespace windrow::apps {
namespace {

std::vector<Option> with_word_options(const std::vector<Option>& own) {
    std::vector<Option> options = with_criteria_options(false, own);
    std::erase_if(options, [](const Option& each) { return each.name == "explain"; });
    return options;
}

ExitStatus list_terms(const Arguments& arguments) {
    const index::Index index(index::open_folder(arguments.operands[0]));
    review::Selector selector(index, read_criteria(arguments, false), {.scores = false});
    selector.require_sound_terms();
    selector.warn();
    const search::Hits items = selector.fold(selector.hits());
    const search::TermTable table = search::total_terms(
        index, items,
        search::choose_terms(index, items, arguments.number("words", 1),
                             arguments.value("field").value_or(""), arguments.has("no-stop-words")),
        arguments.number("limit", 0), [] {});

    const bool as_json = arguments.has("json");
    if (!as_json) print_line(" Occurrences   Documents  Term");
    JsonWriter json;
    for (const search::TermTotal& each : table.commonest) {
        if (as_json) {
            json.begin_object().key("term").string(each.term).key("documents").number(each.documents);
            print_line(json.key("occurrences").number(each.occurrences).end_object().take());
        } else {
            print_line(fmt::format("{:>12}{:>12}  {}", format_count(each.occurrences),
                                   format_count(each.documents), printable_line(each.term)));
        }
    }
    return exit_done;
}

ExitStatus list_occurrences(const Arguments& arguments) {
    constexpr uint64_t widest = 10'000;
    const review::Criteria criteria = read_criteria(arguments, false);
    const uint64_t width = arguments.number("width", 40);
    if (width > widest)
        throw UsageError(fmt::format("--width takes up to {} characters", format_count(widest)));
    const index::Index index(index::open_folder(arguments.operands[0]));
    if (!index.schema().positions || !index.schema().text)
        throw Error("a concordance needs an index with its text and positions");
    review::Selector selector(index, criteria, {.scores = false});
    selector.require_sound_terms();
    selector.warn();
    const search::Query query = selector.shown_query();
    std::vector<const search::Query*> clauses;
    search::collect_clauses(query, clauses);
    if (clauses.empty()) throw UsageError("give a QUERY with a word or phrase to show");

    const uint64_t limit = arguments.number("limit", 0);
    uint64_t shown = 0;
    JsonWriter json;
    // Without scores, the hits come in the order of their ids.
    for (const search::Hit& hit : selector.search({.limit = search::Page::all}).page) {
        const std::string id = index.id(hit.item).hex();
        const auto print_one = [&](const search::ConcordanceLine& line) {
            if (arguments.has("json")) {
                json.begin_object().key("id").string(id).key("left").string(line.left).key("match").string(
                    line.match);
                print_line(json.key("right").string(line.right).end_object().take());
            } else {
                print_line(printable_line(
                    fmt::format("{}  {:>{}}[{}]{}", id, line.left, width, line.match, line.right)));
            }
            return ++shown != limit;
        };
        if (!search::for_each_occurrence(selector.postings(), query, hit.item, width, print_one)) break;
    }
    return exit_done;
}

}  // namespace

Command terms_command() {
    return {
        "terms", "INDEX [QUERY...]", "Count the words or phrases of all items, or of a query's hits.",
        with_word_options({{"words", "N", "count phrases of so many words (1)"},
                           {"field", "NAME", "count the values of a field that `annotate` or `cluster` made"},
                           {"no-stop-words", "", "leave out articles, pronouns and the like"},
                           {"limit", "N", "show only the N commonest"},
                           json_option}),
        list_terms};
}

Command concordance_command() {
    return {"concordance", "INDEX [QUERY...]", "Show each occurrence of a query's words in its context.",
            with_word_options({{"width", "N", "the characters on each side (40)"},
                               {"limit", "N", "show only the first N"},
                               json_option}),
            list_occurrences};
}

}  // namespace windrow::apps
