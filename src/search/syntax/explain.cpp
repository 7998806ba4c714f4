#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "model/field_table.h"
#include "search/syntax/clause.h"
#include "search/syntax/query.h"

namespace windrow::search {
namespace {

std::string label_of(const std::vector<Field>& fields, const Schema& schema) {
    if (fields.empty()) return "address:";
    if (fields.size() == 1) return std::string(schema.info(fields[0]).name) + ':';
    return fields == correspondent_fields() ? "participant:" : "";
}

std::string quoted_if_needed(const std::string& text) {
    const bool is_operator = text == "and" || text == "or" || text == "not";
    return is_operator || text.find_first_of(" ()") != std::string::npos ? '"' + text + '"' : text;
}

std::string explain_phrase(const Phrase& phrase, const Schema& schema) {
    std::vector<std::string> words(phrase.words.size());
    std::ranges::transform(phrase.words, words.begin(), [](const Word& word) { return explain(word); });
    return (phrase.spans.empty() ? label_of(phrase.fields, schema) : phrase.spans + ':') +
           (words.empty() ? "*" : quoted_if_needed(fmt::to_string(fmt::join(words, " ")))) +
           (phrase.weight == 1 ? "" : fmt::format("^{}", phrase.weight));
}

std::string explain_range(const Range& range, const Schema& schema, const TimeZone& zone) {
    const auto write_end = [&](double end) {
        if (std::isinf(end)) return std::string();
        if (schema.info(range.field).indexing != Indexing::date) return fmt::to_string(end);
        return zone.format("%E4Y-%m-%dT%H:%M:%S", static_cast<int64_t>(end));
    };
    return fmt::format("{}:{}..{}", schema.info(range.field).name, write_end(range.low),
                       write_end(range.high));
}

std::string explain_operands(const Query& query, std::string_view verb, const Schema& schema,
                             const TimeZone& zone) {
    std::vector<std::string> parts;
    for (const Query& operand : operands_of(query)) {
        const bool is_group = operands_of(operand).size() > 1;
        parts.push_back(is_group ? '(' + explain(operand, schema, zone) + ')'
                                 : explain(operand, schema, zone));
    }
    return fmt::to_string(fmt::join(parts, verb));
}

}  // namespace

std::string explain(const Word& word) {
    std::string text = word.text;
    std::ranges::replace(text, Word::any_digit, '=');
    if (word.match == Word::Match::stem) return text + '~';
    if (word.match != Word::Match::fuzzy) return text;
    return word.fixed_bytes == 0 ? fmt::format("{}~{}", text, word.edits)
                                 : text.insert(word.fixed_bytes, word.edits, '%');
}

std::string explain(const Query& query, const Schema& schema, const TimeZone& zone) {
    const auto joined = [&](std::string_view verb) { return explain_operands(query, verb, schema, zone); };
    return std::visit(
        Overloaded{
            [](const Everything&) { return std::string("*"); },
            [&](const Phrase& phrase) { return explain_phrase(phrase, schema); },
            [&](const Range& range) { return explain_range(range, schema, zone); },
            [&](const Addresses& wanted) {
                return label_of(wanted.fields, schema) + quoted_if_needed(wanted.text);
            },
            [](const PathFilter& filter) { return filter.field + ':' + quoted_if_needed(filter.value); },
            [](const Lookup& lookup) { return lookup.field + ':' + quoted_if_needed(lookup.value); },
            [](const ColumnTest& test) { return test.field + ':' + quoted_if_needed(test.value); },
            [&](const AllOf&) { return joined(" AND "); },
            [&](const AnyOf&) { return joined(" OR "); },
            [&](const Not&) { return "NOT " + joined({}); },
            [&](const Near& near) {
                return joined(fmt::format(" {}{}/{} ", near.negated ? "NOT " : "",
                                          near.in_order ? "pre" : "w", near.distance));
            },
            [&](const Family& family) {
                const Query& inner = family.operands[0];
                if (!family.by_head) return "family(" + explain(inner, schema, zone) + ')';
                // The first alternative of a family's date is the range of `date`.
                if (std::holds_alternative<Not>(inner.node)) return std::string("familydate:none");
                return "family" + explain(operands_of(inner).front(), schema, zone);
            },
        },
        query.node);
}

}  // namespace windrow::search
