#include "apps/windrow/criteria_options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/ascii.h"
#include "base/json.h"
#include "base/output.h"
#include "base/quantity.h"
#include "base/utf8.h"
#include "model/field_table.h"
#include "review/history.h"
#include "search/match/look_ups.h"
#include "search/ranking/stemming.h"

namespace windrow::apps {
namespace {

/// For each wildcard, stem and fuzzy word, the words of the index that it stands for.
using Expansions = std::map<std::string, std::set<std::string>>;

void expand(search::Postings& postings, const search::Query& query, Expansions& expansions) {
    for (const search::Query& operand : search::operands_of(query)) expand(postings, operand, expansions);
    const auto* phrase = std::get_if<search::Phrase>(&query.node);
    if (phrase == nullptr) return;
    for (const search::Word& word : phrase->words) {
        if (word.match == search::Word::Match::exact || word.match == search::Word::Match::any) continue;
        std::set<std::string>& words = expansions[search::explain(word)];
        if (search::is_digest_look_up(postings.index(), *phrase)) {
            for (auto& [item, hex] :
                 search::find_digests(postings.index(), *phrase, postings.options().check))
                words.insert(std::move(hex));
            continue;
        }
        for (const Field field : phrase->fields) {
            for (const search::Postings::Term& term : postings.terms(word, {field}))
                words.insert(term.text.substr(postings.index().schema().info(field).prefix.size()));
        }
    }
}

void print_reading(const review::Criterion& criterion, const std::string& reading,
                   const Expansions& expansions) {
    constexpr size_t most_shown = 20;
    print_line(printable_line(criterion.place.empty() ? reading : criterion.place + ": " + reading));
    for (const auto& [pattern, words] : expansions) {
        const auto end = std::next(words.begin(), static_cast<ptrdiff_t>(std::min(words.size(), most_shown)));
        print_line(printable_line(fmt::format(
            "  {} fits {}{}{}{}", pattern, format_count(words.size(), "word"), words.empty() ? "" : ": ",
            fmt::join(words.begin(), end, " "), end == words.end() ? "" : " …")));
    }
}

void print_reading_as_json(const review::Criterion& criterion, const std::string& reading,
                           const Expansions& expansions) {
    constexpr std::array<std::string_view, 4> roles = {"query", "term", "within", "withhold"};
    JsonWriter json;
    json.begin_object().key("role").string(roles.at(static_cast<size_t>(criterion.role)));
    if (criterion.line > 0) json.key("line").number(criterion.line);
    json.key("text").string(criterion.text).key("read_as").string(reading).key("words").begin_object();
    for (const auto& [pattern, words] : expansions) {
        json.key(pattern).begin_array();
        for (const std::string& word : words) json.string(word);
        json.end_array();
    }
    print_line(json.end_object().end_object().take());
}

}  // namespace

std::vector<std::string> all_values(const Arguments& arguments, std::string_view option) {
    const auto given = arguments.options.find(option);
    return given == arguments.options.end() ? std::vector<std::string>() : given->second;
}

std::vector<Option> with_criteria_options(bool for_export, const std::vector<Option>& own) {
    std::vector<Option> options = {
        {"terms", "FILE", "take the hits of any query in this list"},
        {"ids", "FILE", "take the items with these ids"},
        {"within", "QUERY", "only hits that also match this, such as dates or custodians", true},
        {"syntax", "NAME", "windrow, or dtsearch for lists written for that tool"},
        {"stem", "LANGUAGE", "the language of stems such as agree~, or none (by their script)"},
        {"timezone", "ZONE", "the zone of dates, such as America/Chicago or +02:00 (UTC)"},
        {"unique", "", for_export ? "fold duplicate families, as is the default" : "fold duplicate families"},
    };
    if (for_export) {
        options.insert(
            options.end(),
            {{"protocol", "FILE", "a matter's terms, screen and form of production; options override it"},
             {"keep-duplicates", "", "do not fold them"},
             {"inclusive-only", "", "leave out each message that a later one of the delivery holds in full"},
             {"inline-pictures", "HOW", "keep them as documents, or omit them (keep, or that of --after)"},
             {"withhold", "QUERY", "keep back each family in which any member matches", true},
             {"withhold-terms", "FILE", "the same for each query in this list"},
             {"withhold-alone", "QUERY", "keep back just the attachment that matches, where that can be done",
              true},
             {"basis", "TEXT", "the ground for withholding those, for the privilege log (Privileged)"},
             {"after", "DIR", "go on from this earlier export, with its screen and zone", true},
             {"replace-screen", "", "do not inherit the screen's queries; what they withheld stays so"},
             {"release", "FILE", "let the families of the items with these ids go out"},
             {"release-unscreened", "", "let families go out that have an item in trouble"},
             {"release-earlier", "", "let what was withheld earlier go out, unless the screen matches it"},
             {"release-copies", "", "let copies of withheld attachments go out"}});
    }
    options.push_back({"explain", "", "only print how each query is read"});
    options.insert(options.end(), own.begin(), own.end());
    return options;
}

review::Criteria read_criteria(const Arguments& arguments, bool for_export) {
    return read_criteria(apply_protocol(arguments), for_export);
}

review::Criteria read_criteria(const Choices& choices, bool for_export) {
    const Arguments& arguments = choices.arguments;
    if (arguments.has("unique") && arguments.has("keep-duplicates"))
        throw UsageError("give --unique or --keep-duplicates, not both");
    const std::string syntax = to_lower(arguments.value("syntax").value_or("windrow"));
    if (syntax != "windrow" && syntax != "dtsearch")
        throw UsageError(fmt::format("--syntax is windrow or dtsearch, not `{}`", syntax));
    const std::string pictures = to_lower(arguments.value("inline-pictures").value_or(""));
    if (arguments.has("inline-pictures") && pictures != "keep" && pictures != "omit")
        throw UsageError(fmt::format("--inline-pictures is keep or omit, not `{}`", pictures));

    review::Criteria criteria{
        .query = fmt::to_string(fmt::join(arguments.operands.begin() + 1, arguments.operands.end(), " ")),
        .within = all_values(arguments, "within"),
        .replaces_screen = arguments.has("replace-screen"),
        .releases_unscreened = arguments.has("release-unscreened"),
        .releases_copies = arguments.has("release-copies"),
        .releases_earlier = arguments.has("release-earlier"),
        .after = all_values(arguments, "after"),
        .unique = for_export ? !arguments.has("keep-duplicates") : arguments.has("unique"),
        .inclusive_only = arguments.has("inclusive-only"),
        .inline_pictures = pictures,
        .syntax = syntax == "windrow" ? search::Syntax::windrow : search::Syntax::dtsearch,
        .timezone = arguments.has("timezone") ? TimeZone(*arguments.value("timezone")).name() : ""};
    if (const auto language = arguments.value("stem")) criteria.stemmer = search::find_stemmer(*language);
    criteria.terms = choices.terms;
    if (const auto path = arguments.value("terms")) criteria.terms = review::read_term_list(*path);
    if (const auto path = arguments.value("ids")) criteria.ids = review::read_id_list(*path);
    if (const auto path = arguments.value("release")) criteria.release = review::read_id_list(*path);
    criteria.screen = choices.screen;
    for (review::ScreenLine& line : criteria.screen) line.syntax = criteria.syntax;
    const std::string basis = arguments.value("basis").value_or("");
    for (const std::string& text : all_values(arguments, "withhold"))
        criteria.screen.push_back({text, "--withhold", 0, criteria.syntax, basis});
    for (const std::string& text : all_values(arguments, "withhold-alone"))
        criteria.screen.push_back({text, "--withhold-alone", 0, criteria.syntax, basis, true});
    if (const auto path = arguments.value("withhold-terms")) {
        const review::List list = review::read_term_list(*path, true);
        for (const review::ListEntry& term : list.entries)
            criteria.screen.push_back({term.text, list.place_of(term), term.line, criteria.syntax, basis});
    }
    for (review::ScreenLine& line : criteria.screen) line.stemmer = criteria.stemmer;
    return criteria;
}

void require_query(const review::Criteria& criteria) {
    if (criteria.query.empty() && criteria.terms.path.empty() && criteria.ids.path.empty())
        throw UsageError("give a QUERY, --terms or --ids; * finds everything");
}

ExitStatus print_explanation(const index::Index& index, const review::Criteria& criteria, bool as_json) {
    review::Selector selector(index, review::History(criteria).inherit(criteria));
    selector.warn();
    ExitStatus status = exit_done;
    for (const review::Criterion& criterion : selector.criteria()) {
        Expansions expansions;
        std::string problem = criterion.problem;
        try {
            selector.postings().forget();
            expand(selector.postings(), criterion.query, expansions);
        } catch (const UsageError& error) {
            problem = criterion.locate(error);
        }
        if (problem.empty()) {
            (as_json ? print_reading_as_json : print_reading)(
                criterion, search::explain(criterion.query, index.schema(), selector.zone()), expansions);
        } else {
            print_diagnostic(problem);
            status = exit_usage;
        }
    }
    return status;
}

}  // namespace windrow::apps
