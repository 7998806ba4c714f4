#include "search/warnings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "analysis/words/signs.h"
#include "analysis/words/words.h"
#include "base/ascii.h"
#include "base/utf8.h"
#include "model/bates.h"
#include "search/bates_numbers.h"
#include "search/columns/columns.h"
#include "search/columns/likeness.h"
#include "search/custodians.h"
#include "search/match/vocabulary.h"
#include "search/syntax/parser.h"
#include "search/syntax/tag_fields.h"

namespace windrow::search {
namespace {

constexpr size_t npos = std::string_view::npos;

/// The phrase that a clause is read as, or the first of its readings, or null.
const Phrase* phrase_in(const Query& query) {
    const auto* readings = std::get_if<AnyOf>(&query.node);
    return std::get_if<Phrase>(readings == nullptr ? &query.node : &readings->operands.front().node);
}

/// The signs that the text between two blanks loses, except for those in `operators`.
std::vector<std::string_view> find_lost_signs(std::string_view piece, std::string_view operators) {
    // The signs in a link or an address only part its words.
    if (piece.find("://") != npos || piece.find('@', 1) != npos) return {};
    std::vector<std::string_view> signs;
    for (size_t at = 0, next = 0; at < piece.size(); at = next) {
        const int character = next_character(piece, next);
        const std::string_view sign = piece.substr(at, next - at);
        // Such as -5, >100 and .NET. Elsewhere these are punctuation.
        const bool leads =
            at == 0 && next < piece.size() &&
            (character == '.' ? is_alphanumeric(piece[next])
                              : std::string_view("-<>").find(sign) != npos && is_digit(piece[next]));
        if (leads || (analysis::is_sign(character) && operators.find(sign) == npos &&
                      analysis::split_words(sign).empty()))
            signs.push_back(sign);
    }
    return signs;
}

/// Empty if it loses none.
std::string describe_lost_signs(const Clause& clause, const Phrase& phrase) {
    std::string operators = clause.options.syntax == Syntax::dtsearch ? "=" : "";
    if (std::ranges::count(phrase.words, Word::Match::fuzzy, &Word::match) > 0) operators += '%';
    std::vector<std::string_view> lost;
    for (const Token& token : clause.tokens) {
        for (const std::string_view piece : split_at_blanks(token.text)) {
            for (const std::string_view sign : find_lost_signs(piece, operators)) {
                if (std::ranges::count(lost, sign) == 0) lost.push_back(sign);
            }
        }
    }
    if (lost.empty()) return {};
    const bool may_be_money =
        clause.schema.cull.entities && std::ranges::any_of(lost, [](std::string_view sign) {
            size_t at = 0;
            return u_charType(next_character(sign, at)) == U_CURRENCY_SYMBOL;
        });
    return fmt::format("`{}` is searched as `{}`, because the index holds no {}{}", clause.value(),
                       explain({phrase}, clause.schema), fmt::join(lost, " or "),
                       may_be_money ? "; money: finds a sum with its currency" : "");
}

/// The custodian whose name starts with a clause's value and goes on in the words after it, or null.
const std::string* find_unquoted_name(const Clause& clause, const std::vector<std::string>& custodians) {
    if (clause.tokens.back().type == Token::Type::quoted) return nullptr;
    const std::string_view value = clause.value();
    const std::string rest = analysis::fold_case(clause.query.substr(value.data() - clause.query.data()));
    const auto found = std::ranges::find_if(custodians, [&](const std::string& each) {
        const std::string name = analysis::fold_case(each);
        return name.size() > analysis::fold_case(value).size() && rest.starts_with(name) &&
               (rest.size() == name.size() || !is_alphanumeric(rest[name.size()]));
    });
    return found == custodians.end() ? nullptr : &*found;
}

/// Empty if the clause names a custodian as it seems to.
std::string describe_custodian(const Clause& clause, const Word& wanted,
                               const std::vector<std::string>& custodians) {
    if (const std::string* name = find_unquoted_name(clause, custodians))
        return fmt::format("the custodian is read as `{}` alone; write custodian:\"{}\" with quotes",
                           clause.value(), *name);
    const bool exists = std::ranges::any_of(custodians, [&](const std::string& name) {
        return fits_wildcard(analysis::fold_case(name), wanted.text);
    });
    return exists ? std::string() : describe_unknown_custodian(std::string(clause.value()), custodians);
}

/// Empty if some item has such a type.
std::string describe_type(const index::Index& index, const Clause& clause, const Word& wanted) {
    std::set<std::string> subtypes;
    for (const std::string& term : expand_word(index, {"*", Word::Match::wildcard}, Field::type, [] {})) {
        const std::string type = term.substr(built_in_info(Field::type).prefix.size());
        if (fits_wildcard(type, wanted.text)) return {};
        subtypes.insert(type.substr(type.find('/') + 1));
    }
    if (subtypes.empty()) return {};
    const std::string value(clause.value());
    return fmt::format(
        "no item has the type `{}`; {}", value,
        describe_nearest(value.substr(value.find('/') + 1), {subtypes.begin(), subtypes.end()}));
}

}  // namespace

std::vector<std::string> QueryChecker::warnings(const Criterion& criterion, const QueryOptions& options) {
    std::vector<std::string> found;
    if (!criterion.problem.empty()) return found;
    for_each_clause(criterion.text, index_.schema(), options, [&](const Clause& clause, const Query& query) {
        const Phrase* phrase = phrase_in(query);
        const auto* lookup = std::get_if<Lookup>(&query.node);
        std::string warning;
        if (phrase == nullptr) {
            if (lookup != nullptr && lookup->field == "tag")
                warning = describe_doubtful_tag(index_, lookup->value);
            if (lookup != nullptr && lookup->field == bates_property)
                warning = describe_doubtful_numbers(index_, lookup->value);
            if (const auto* test = std::get_if<ColumnTest>(&query.node))
                warning = describe_outdated_column(index_, test->field);
            if (lookup != nullptr && lookup->rank) warning = describe_outdated_column(index_, cluster_field);
        } else if (!phrase->spans.empty()) {
            warning = describe_outdated_column(index_, phrase->spans);
        } else if (phrase->has_positions) {
            warning = describe_lost_signs(clause, *phrase);
        } else if (phrase->fields == std::vector{Field::custodian}) {
            if (!custodians_) custodians_ = list_custodians(index_);
            warning = describe_custodian(clause, phrase->words.front(), *custodians_);
        } else if (phrase->fields == std::vector{Field::type}) {
            warning = describe_type(index_, clause, phrase->words.front());
        }
        if (warning.empty()) return;
        if (!criterion.place.empty()) warning.insert(0, criterion.place + ": ");
        if (found.empty() || found.back() != warning) found.push_back(std::move(warning));
    });
    return found;
}

}  // namespace windrow::search
