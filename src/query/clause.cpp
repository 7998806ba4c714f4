#include "query/clause.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/ascii.h"
#include "base/error.h"
#include "base/quantity.h"
#include "base/time.h"
#include "base/utf8.h"
#include "model/field_table.h"
#include "model/status.h"
#include "text/folding.h"
#include "text/words.h"

namespace windrow {
namespace {

constexpr size_t npos = std::string_view::npos;
const std::vector<Field> correspondent_fields = {Field::from, Field::to, Field::cc, Field::bcc};

std::vector<Field> bare_fields() {
    std::vector<Field> fields;
    for (size_t number = 0; number < field_table.size(); ++number) {
        if (field_table[number].has(FieldInfo::bare)) fields.push_back(static_cast<Field>(number));
    }
    return fields;
}

/// Splits as the indexer does, except that each of `signs` is a wildcard within the word it touches.
std::vector<Word> read_words(std::string_view text, std::string_view signs) {
    std::vector<Word> words;
    bool word_is_open = false;
    while (!text.empty()) {
        const std::string_view literal = text.substr(0, text.find_first_of(signs));
        size_t last_end = word_is_open ? 0 : npos;
        for (WordScanner scanner(literal); scanner.next(); last_end = scanner.end(), word_is_open = false) {
            if (!word_is_open || scanner.begin() > 0) words.emplace_back();
            words.back().text += scanner.word();
        }
        text.remove_prefix(literal.size());
        if (text.empty()) break;

        if (last_end != literal.size()) words.emplace_back();
        words.back().text += text[0];
        words.back().match = Word::Match::wildcard;
        word_is_open = true;
        text.remove_prefix(1);
    }
    // As in name:*.pdf, where the star asks for nothing.
    const auto is_lone_star = [](const Word& word) { return word.text.find_first_not_of('*') == npos; };
    if (words.size() > 1 && is_lone_star(words.front())) words.erase(words.begin());
    if (words.size() > 1 && is_lone_star(words.back())) words.pop_back();
    return words;
}

void reject_foreign_syntax(std::string_view value) {
    if (value.size() > 1 && (value[0] == '-' || value[0] == '!') && is_letter(value[1])) {
        throw UsageError("write NOT before a word to leave it out, or quote it to search for it");
    }
    const size_t tilde = value.rfind('~');
    if (tilde != npos && tilde + 1 < value.size() && is_digit(value[tilde + 1])) {
        throw UsageError("~ takes no number; write `a w/5 b` for words near each other");
    }
    const bool counts_words = value.find('/') != npos && is_digit(value.back());
    if (value == "NEAR" || value == "ADJ" ||
        (counts_words && (value[0] == '/' || equal_ignoring_case(value.substr(0, 5), "near/")))) {
        throw UsageError("write `a w/5 b` for words near each other");
    }
}

Query read_phrase(const std::vector<Field>& fields, std::string_view value, bool is_quoted) {
    if (!is_quoted) reject_foreign_syntax(value);
    std::vector<Word> words = read_words(value, "*?");
    if (words.empty()) throw UsageError("there is no letter or digit to search for");
    if (!is_quoted && value.ends_with('~')) {
        if (words.back().match != Word::Match::exact)
            throw UsageError("a word takes a wildcard or ~, not both");
        words.back().match = Word::Match::stem;
    }
    // In a quoted sentence or a URL, these signs may be mere punctuation. Either reading is a match.
    std::vector<Word> literal = read_words(value, {});
    if (literal.empty() || value.find_first_of("*?") == npos || !(is_quoted || value.find('/') != npos)) {
        return {Phrase{fields, words}};
    }
    std::erase_if(words, [](const Word& word) { return word.text.find_first_not_of("*?") == npos; });
    return {AnyOf{{{Phrase{fields, words}}, {Phrase{fields, literal}}}}};
}

Query read_correspondent(const std::vector<Field>& fields, std::string_view value, bool is_quoted) {
    // Read as words, "ann*" finds both the names and the addresses that start so.
    const std::optional<AddressPattern> pattern =
        value.find('@') == npos ? std::nullopt : parse_address_pattern(value);
    return pattern ? Query{Addresses{fields, *pattern}} : read_phrase(fields, value, is_quoted);
}

Query read_range(Field field, std::string_view value) {
    const auto read_end = [&](std::string_view text, bool is_upper) -> double {
        if (text.empty()) return is_upper ? HUGE_VAL : -HUGE_VAL;
        if (field == Field::size) {
            if (const std::optional<uint64_t> size = parse_size(text)) return static_cast<double>(*size);
            throw UsageError("a size is written 1500, 10K or 2M, and a range 1M..5M");
        }
        const std::optional<Period> period = parse_period(text);
        if (!period)
            throw UsageError("a date is written year first: 2001, 2001-06, 2001-06-30 or 2001-01..2001-06");
        return static_cast<double>(is_upper ? period->last : period->first);
    };
    if (field == Field::date && equal_ignoring_case(value, "none")) return {Not{{read_range(field, "..")}}};
    const size_t dots = value.find("..");
    const Range range{field, read_end(value.substr(0, dots), false),
                      read_end(dots == npos ? value : value.substr(dots + 2), true)};
    if (range.low > range.high) throw UsageError("this range ends before it starts");
    return {range};
}

Query read_exact(Field field, std::string_view value) {
    std::string text = fold_case(escape_stray_bytes(trim(value)));
    const auto require_one_of = [&](const auto& names) {
        if (std::ranges::find(names, text) != names.end()) return;
        throw UsageError(fmt::format("a {} is one of {}", info(field).name, fmt::join(names, ", ")));
    };
    if (field == Field::status && text == "trouble") {
        return {Not{
            {{AnyOf{{read_exact(field, name_of(Status::ok)), read_exact(field, name_of(Status::known))}}}}}};
    }
    if (field == Field::status) require_one_of(status_names);
    if (field == Field::kind) require_one_of(kind_names);
    if (field == Field::type && text.find_first_of("/*") == npos) text = '*' + text + '*';
    const bool is_message_id = field >= Field::message_id && field <= Field::references;
    if (is_message_id && !text.starts_with('<')) text = '<' + text + '>';
    return {Phrase{{field},
                   {{text, text.find_first_of("*?") == npos ? Word::Match::exact : Word::Match::wildcard}}}};
}

}  // namespace

bool is_query_field(std::string_view name) {
    const std::string lower = to_lower(name);
    return find_field(lower) || lower == "participant" || lower == "address" || lower == "familydate";
}

Query read_clause(std::string_view field, std::string_view value, bool is_quoted) {
    if (trim(value).empty()) throw UsageError("there is nothing between these quotes");
    const std::string name = to_lower(field);
    if (name.empty())
        return value == "*" ? Query{Everything()} : read_phrase(bare_fields(), value, is_quoted);
    if (name == "participant") return read_correspondent(correspondent_fields, value, is_quoted);
    if (name == "familydate") return {Family{{read_range(Field::date, value)}, true}};
    if (name == "address") {
        const std::optional<AddressPattern> pattern = parse_address_pattern(value);
        if (!pattern) throw UsageError(fmt::format("address: takes {}", address_pattern_forms));
        return {Addresses{{}, *pattern}};
    }

    const Field known = find_field(name).value();
    if (std::ranges::count(correspondent_fields, known) > 0)
        return read_correspondent({known}, value, is_quoted);
    switch (info(known).indexing) {
        case Indexing::words: return read_phrase({known}, value, is_quoted);
        case Indexing::exact: return read_exact(known, value);
        default: return read_range(known, value);
    }
}

}  // namespace windrow
