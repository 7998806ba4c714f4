#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>

#include "analysis/words/words.h"
#include "apps/common/item_output.h"
#include "apps/windrow/criteria_options.h"
#include "apps/windrow/ranking_options.h"
#include "apps/windrow/trec_run.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "index/remote/open_folder.h"
#include "model/meta.h"
#include "review/selector.h"
#include "search/ranking/stemming.h"

namespace windrow::apps {
namespace {

std::string emphasised(std::string_view text) {
    return output_is_terminal() ? fmt::format("\033[1m{}\033[0m", printable_line(text))
                                : printable_line(text);
}

void print_hit(const Item& item, size_t number, const search::Snippet& snippet) {
    print(fmt::format("{}. {}\n", number, emphasised(index::location_of(item))));
    std::vector<std::string> facts = {item.id.hex()};
    if (!item.outcome.ok()) facts.emplace_back(name_of(item.outcome.status));
    for (const MetaField& field : parse_meta(item.meta)) {
        if (field.name == "date") facts.push_back(field.values[0].substr(0, field.values[0].find('T')));
        if (field.name == "title" || field.name == "subject" || field.name == "from")
            facts.push_back(field.values.at(0));
    }
    print(fmt::format("   {}\n", printable_line(fmt::to_string(fmt::join(facts, " | ")))));

    std::string line = "   ";
    size_t shown = 0;
    for (const auto& [begin, end] : snippet.marks) {
        line += printable_line(snippet.text.substr(shown, begin - shown)) +
                emphasised(snippet.text.substr(begin, end - begin));
        shown = end;
    }
    if (!snippet.text.empty()) print_line(line + printable_line(snippet.text.substr(shown)));
    print("\n");
}

ExitStatus run_topics(const Arguments& arguments, review::Criteria criteria) {
    if (!criteria.query.empty() || arguments.has("terms"))
        throw UsageError("--topics takes the place of a QUERY and of --terms");
    const index::Index index(index::open_folder(arguments.operands[0]));
    const std::vector<Topic> topics = read_topics(arguments);
    if (criteria.stemmer.empty()) {
        std::string all;
        for (const Topic& topic : topics) (all += topic.text) += '\n';
        criteria.stemmer = search::guess_stemmer(analysis::split_words(all));
        if (criteria.stemmer != "english")
            print_diagnostic(fmt::format("the topics are taken for {}; --stem chooses another language",
                                         criteria.stemmer));
    }
    review::Selector selector(index, criteria);
    selector.rank_by(read_ranking_model(arguments).value_or(search::RankingModel()));
    return print_trec_run(selector, topics, arguments);
}

ExitStatus run(const Arguments& arguments) {
    const review::Criteria criteria = read_criteria(arguments, false);
    if (arguments.has("topics")) return run_topics(arguments, criteria);
    require_query(criteria);
    const uint64_t limit = arguments.number("limit", 10);
    const index::Index index(index::open_folder(arguments.operands[0]));
    if (arguments.has("explain")) return print_explanation(index, criteria, arguments.has("json"));
    ItemPrinter printer(index, arguments.value("fields"), true);
    // One query reads most pages only once, so keeping them mapped would gain nothing.
    const auto trim = [&] { index.storage().trim_mappings(); };
    review::Selector selector(index, criteria, {.scores = !arguments.has("count"), .check = trim});
    selector.require_sound_terms();
    selector.warn();
    if (const std::optional<search::RankingModel> model = read_ranking_model(arguments))
        selector.rank_by(*model);
    if (arguments.has("count")) {
        print_line(std::to_string(selector.search({}).total));
        return exit_done;
    }

    const search::Results results = selector.search({.limit = limit == 0 ? search::Page::all : limit});
    const bool only_headings = !arguments.has("json") && !arguments.has("fields");
    selector.prefetch(results.page, printer.wants("snippet"), only_headings);
    size_t shown = 0;
    selector.show(results.page, printer.wants("snippet"),
                  [&](const search::Hit& hit, const search::Snippet& snippet) {
                      const Ranking ranking{hit.real_score(), snippet.text};
                      ++shown;
                      if (arguments.has("json")) {
                          printer.print_json(index, hit.item, ranking);
                      } else if (arguments.has("fields")) {
                          printer.print_row(index, hit.item, ranking);
                      } else {
                          print_hit(index.heading(hit.item), shown, snippet);
                      }
                  });

    const std::string count =
        (shown < results.total ? format_count(shown) + " of " : "") + format_count(results.total, "hit");
    if (only_headings) {
        print_line(count);
    } else if (shown < results.total) {
        finish_output();
        fmt::print(stderr, "{}; --limit 0 shows all\n", count);
    }
    return exit_done;
}

}  // namespace

Command search_command() {
    return {"search", "INDEX [QUERY...]", "Show the items that match a query, best first.",
            with_topic_options(with_ranking_options(with_criteria_options(
                false, {{"count", "", "print only the number of hits"},
                        {"limit", "N", "show N hits, or all for 0 (10)"},
                        {"fields", "LIST", "print only these, such as id,path,meta.subject"},
                        json_option}))),
            run};
}

}  // namespace windrow::apps
