#include "apps/serve/cql.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaz/cql.h>
#include <yaz/diagsrw.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <sstream>

#include "analysis/words/words.h"
#include "base/ascii.h"
#include "base/utf8.h"
#include "model/field_table.h"
#include "search/syntax/clause.h"

namespace windrow::apps {
namespace {

std::vector<std::string> split_at_spaces(std::string_view text) {
    std::istringstream stream{std::string(text)};
    return {std::istream_iterator<std::string>(stream), {}};
}

std::string group(const std::vector<std::string>& operands, std::string_view joint) {
    return operands.size() == 1 ? operands[0] : fmt::format("({})", fmt::join(operands, joint));
}

/// In lower case, without the "cql." that it may have.
std::string plain_name(const char* name) {
    const std::string lower = to_lower(name);
    return lower.starts_with("cql.") ? lower.substr(4) : lower;
}

/// With its prefix, such as "dc.title". YAZ has taken off a prefix that the query itself assigned.
std::string full_index_name(const char* index, const char* set) {
    const std::string name = to_lower(index);
    if (set != nullptr) {
        const auto known = std::ranges::find(context_sets, set, &ContextSet::identifier);
        if (known == context_sets.end()) throw Diagnostic(YAZ_SRW_UNSUPP_CONTEXT_SET, set);
        return fmt::format("{}.{}", known->prefix, name);
    }
    const size_t dot = name.find('.');
    if (dot == std::string::npos) return "dc." + name;
    if (std::ranges::count(context_sets, name.substr(0, dot), &ContextSet::prefix) == 0)
        throw Diagnostic(YAZ_SRW_UNSUPP_CONTEXT_SET, name.substr(0, dot));
    return name;
}

/// Each is empty or ends in a colon.
std::vector<std::string> fields_of(const std::string& index, const Schema& schema) {
    if (constexpr std::string_view own = "windrow."; index.starts_with(own)) {
        const std::string name = index.substr(own.size());
        if (search::is_query_field(name, schema)) return {name + ':'};
    }
    for (const CqlIndex& known : cql_indexes) {
        if (!equal_ignoring_case(known.name, index)) continue;
        std::vector<std::string> fields = split_at_spaces(known.fields);
        for (std::string& field : fields) field += ':';
        return fields.empty() ? std::vector<std::string>(1) : fields;
    }
    throw Diagnostic(YAZ_SRW_UNSUPP_INDEX, index);
}

/// Masks stay. Quotes and escaped masks are punctuation, which no word holds, so they become spaces.
std::string unescape(std::string_view term) {
    std::string text;
    for (size_t at = 0; at < term.size();) {
        const bool is_escaped = term[at] == '\\' && at + 1 < term.size();
        const size_t start = at += is_escaped ? 1 : 0;
        const int c = next_character(term, at);
        if (c == '^' && !is_escaped) throw Diagnostic(YAZ_SRW_ANCHORING_CHAR_UNSUPP, "^");
        const bool is_quote = c == '"' || c == U'“' || c == U'”' || c == U'„' || c == U'«' || c == U'»';
        text += is_quote || (is_escaped && (c == '*' || c == '?')) ? " " : term.substr(start, at - start);
    }
    if (trim(text).empty()) throw Diagnostic(YAZ_SRW_EMPTY_TERM_UNSUPP, "");
    return text;
}

std::string quote(const std::string& text) {
    return '"' + text + '"';
}

/// Within quotes a mask might also be taken for punctuation, so such words are joined by hyphens instead.
std::string write_phrase(std::string text) {
    if (text.find_first_of("*?") == std::string::npos) return quote(text);
    std::ranges::replace_if(
        text, [](char c) { return is_ascii(c) && !is_alphanumeric(c) && c != '*' && c != '?'; }, ' ');
    return fmt::to_string(fmt::join(split_at_spaces(text), "-"));
}

std::string translate_dates(const std::string& relation, const std::string& term) {
    const std::vector<std::string> ends = split_at_spaces(term);
    if (ends.size() != (relation == "within" ? 2 : 1) ||
        !std::ranges::all_of(ends, [](const std::string& end) { return parse_period(end).has_value(); })) {
        throw Diagnostic(YAZ_SRW_TERM_IN_INVALID_FORMAT_FOR_INDEX_OR_RELATION, term);
    }
    if (relation == "=" || relation == "==" || relation == "within")
        return fmt::format("date:{}..{}", ends.front(), ends.back());
    if (relation == ">=") return fmt::format("date:{}..", ends[0]);
    if (relation == "<=") return fmt::format("date:..{}", ends[0]);
    if (relation == ">") return fmt::format("(date:{0}.. NOT date:{0})", ends[0]);
    if (relation == "<") return fmt::format("(date:..{0} NOT date:{0})", ends[0]);
    if (relation == "<>") return fmt::format("(NOT date:none NOT date:{})", ends[0]);
    throw Diagnostic(YAZ_SRW_UNSUPP_RELATION, relation);
}

std::string translate_clause(const cql_node& node, const Schema& schema) {
    const auto& clause = node.u.st;
    const std::string index = full_index_name(clause.index, clause.index_uri);
    if (index == "cql.allrecords") return "*";
    const std::vector<std::string> fields = fields_of(index, schema);
    if (clause.modifiers != nullptr)
        throw Diagnostic(YAZ_SRW_UNSUPP_RELATION_MODIFIER, clause.modifiers->u.st.index);
    std::string term = unescape(clause.term);
    for (const cql_node* more = clause.extra_terms; more != nullptr; more = more->u.st.extra_terms)
        term += ' ' + unescape(more->u.st.term);
    const std::string relation = plain_name(clause.relation);
    if (fields[0] == "date:") return translate_dates(relation, term);

    const std::optional<Field> field = schema.find_field(fields[0].substr(0, fields[0].find(':')));
    const bool is_whole_value = field && schema.info(*field).indexing == Indexing::exact;
    const auto find_in_fields = [&](const std::string& words) {
        std::vector<std::string> choices;
        choices.reserve(fields.size());
        for (const std::string& prefix : fields)
            choices.push_back(prefix + (is_whole_value ? quote(words) : write_phrase(words)));
        return group(choices, " OR ");
    };
    if (relation == "=" || relation == "adj" || relation == "scr" || (relation == "==" && is_whole_value))
        return find_in_fields(term);
    if (relation != "all" && relation != "any") throw Diagnostic(YAZ_SRW_UNSUPP_RELATION, relation);
    std::vector<std::string> words;
    for (const std::string& word : split_at_spaces(term)) {
        if (!analysis::split_words(word).empty()) words.push_back(find_in_fields(word));
    }
    if (words.empty()) throw Diagnostic(YAZ_SRW_EMPTY_TERM_UNSUPP, term);
    return group(words, relation == "all" ? " AND " : " OR ");
}

std::string translate_proximity(const cql_node* modifier) {
    unsigned distance = 1;
    bool in_order = false;
    for (; modifier != nullptr; modifier = modifier->u.st.modifiers) {
        const std::string name = plain_name(modifier->u.st.index);
        const std::string sign = modifier->u.st.relation == nullptr ? "" : modifier->u.st.relation;
        const std::string value = modifier->u.st.term == nullptr ? "" : modifier->u.st.term;
        if (name == "ordered" || name == "unordered") {
            in_order = name == "ordered";
        } else if (name == "unit") {
            if (sign != "=" || !equal_ignoring_case(value, "word"))
                throw Diagnostic(YAZ_SRW_UNSUPP_PROX_UNIT, value);
        } else if (name == "distance") {
            const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), distance);
            if (error != std::errc() || *end != '\0' || distance < (sign == "<" ? 2 : 1))
                throw Diagnostic(YAZ_SRW_UNSUPP_PROX_DISTANCE, value);
            if (sign != "<=" && sign != "<" && (sign != "=" || distance != 1))
                throw Diagnostic(YAZ_SRW_UNSUPP_PROX_RELATION, sign);
            distance -= sign == "<" ? 1 : 0;
        } else {
            throw Diagnostic(YAZ_SRW_UNSUPP_BOOLEAN_MODIFIER, name);
        }
    }
    return fmt::format(" {}/{} ", in_order ? "pre" : "w", distance);
}

std::string translate(const cql_node& node, const Schema& schema) {
    if (node.which == CQL_NODE_ST) return translate_clause(node, schema);
    const std::string name = to_lower(node.u.boolean.value);
    if (name == "prox") {
        return group({translate(*node.u.boolean.left, schema), translate(*node.u.boolean.right, schema)},
                     translate_proximity(node.u.boolean.modifiers));
    }
    // A long list of alternatives stays one group, as groups may nest only so deep.
    std::vector<std::string> operands;
    const cql_node* left = &node;
    for (; left->which == CQL_NODE_BOOL && equal_ignoring_case(left->u.boolean.value, name);
         left = left->u.boolean.left) {
        if (const cql_node* modifier = left->u.boolean.modifiers)
            throw Diagnostic(YAZ_SRW_UNSUPP_BOOLEAN_MODIFIER, modifier->u.st.index);
        operands.push_back(translate(*left->u.boolean.right, schema));
    }
    operands.push_back(translate(*left, schema));
    std::ranges::reverse(operands);
    return group(operands, name == "and" ? " AND " : name == "or" ? " OR " : " AND NOT ");
}

search::Order translate_order(const cql_node& node) {
    const auto& key = node.u.sort;
    if (key.next != nullptr) throw Diagnostic(YAZ_SRW_TOO_MANY_SORT_KEYS_TO_SORT, "1");
    if (full_index_name(key.index, nullptr) != "dc.date")
        throw Diagnostic(YAZ_SRW_UNSUPP_PATH_FOR_SORT, key.index);
    search::Order order = search::Order::oldest;
    for (const cql_node* modifier = key.modifiers; modifier != nullptr; modifier = modifier->u.st.modifiers) {
        std::string name = to_lower(modifier->u.st.index);
        if (name.starts_with("sort.")) name.erase(0, 5);
        if (name != "ascending" && name != "descending") throw Diagnostic(YAZ_SRW_UNSUPP_SORT_TYPE, name);
        order = name == "ascending" ? search::Order::oldest : search::Order::newest;
    }
    return order;
}

}  // namespace

TranslatedQuery translate_cql(const std::string& cql, const Schema& schema) {
    // This also bounds how deep translate recurses.
    constexpr size_t longest = 16'000;
    if (cql.size() > longest) throw Diagnostic(YAZ_SRW_TOO_MANY_CHARS_IN_QUERY, std::to_string(longest));
    const std::unique_ptr<cql_parser, decltype(&cql_parser_destroy)> parser(cql_parser_create(),
                                                                            cql_parser_destroy);
    // Otherwise a relation that YAZ does not know, such as `within`, would be searched for as a word.
    cql_parser_strict(parser.get(), 1);
    if (cql_parser_string(parser.get(), cql.c_str()) != 0) throw Diagnostic(YAZ_SRW_QUERY_SYNTAX_ERROR, cql);
    const cql_node& top = *cql_parser_result(parser.get());
    if (top.which != CQL_NODE_SORT) return {translate(top, schema)};
    return {translate(*top.u.sort.search, schema), translate_order(top)};
}

}  // namespace windrow::apps
