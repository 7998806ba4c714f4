#include "search/syntax/query.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <functional>

#include "analysis/words/terms.h"
#include "base/ascii.h"
#include "base/utf8.h"
#include "model/field_table.h"
#include "search/syntax/clause.h"
#include "search/syntax/lexer.h"
#include "search/syntax/parser.h"
#include "search/syntax/proximity.h"
#include "search/syntax/term_lookup.h"

namespace windrow::search {
namespace {

using Type = Token::Type;

/// From loosest to tightest: OR; AND, written or not; NOT; w/N and pre/N.
class Parser {
  public:
    Parser(std::string_view text, const Schema& schema, const QueryOptions& options, TakeClause take = {})
        : text_(text),
          schema_(schema),
          options_(options),
          take_clause_(std::move(take)),
          tokens_(split_query(text, schema, options.syntax)) {}

    Query parse() {
        if (peek().type == Type::end) reject(peek(), "the query is empty; * finds everything");
        Query query = any_of({});
        if (peek().type != Type::end) reject(peek(), "this parenthesis closes nothing");
        return query;
    }

  private:
    template <class Combination>
    static Query combine(std::vector<Query> operands) {
        return operands.size() == 1 ? std::move(operands.front()) : Query{Combination{std::move(operands)}};
    }

    template <class... Queries>
    static std::vector<Query> list(Queries... queries) {
        std::vector<Query> operands;
        (operands.push_back(std::move(queries)), ...);
        return operands;
    }

    bool is_dtsearch() const { return options_.syntax == Syntax::dtsearch; }

    Query any_of(std::string_view field) {
        std::vector<Query> operands;
        const Token* first_or = nullptr;
        bool has_and = false;
        while (true) {
            std::vector<Query> all = all_of(field);
            has_and |= all.size() > 1;
            operands.push_back(combine<AllOf>(std::move(all)));
            if (peek().type != Type::or_) break;
            if (first_or == nullptr) first_or = &peek();
            take();
        }
        // dtSearch's manual leaves the order open, so the list's author may have meant either.
        if (is_dtsearch() && has_and && first_or != nullptr)
            reject(*first_or, "AND and OR are mixed; add parentheses to say which comes first");
        return combine<AnyOf>(std::move(operands));
    }

    std::vector<Query> all_of(std::string_view field) {
        std::vector<Query> operands = list(negation(field));
        while (peek().type != Type::or_ && peek().type != Type::close && peek().type != Type::end) {
            if (!accept(Type::and_)) {
                if (is_dtsearch() && (peek().is_text() || peek().type == Type::open))
                    reject(peek(), "an operator is missing before this");
                ++implied_ands_;
            }
            operands.push_back(negation(field));
        }
        return operands;
    }

    Query negation(std::string_view field) {
        bool is_negated = false;
        while (accept(Type::not_)) is_negated = !is_negated;
        return is_negated ? Query{Not{list(proximity(field))}} : proximity(field);
    }

    Query proximity(std::string_view field) {
        const int outer_depth = depth_;
        const size_t earlier_ands = implied_ands_;
        Query left = operand(field);
        while (peek().type == Type::near || (peek().type == Type::not_ && peek(1).type == Type::near)) {
            const bool negated = accept(Type::not_);
            const Token near = take();
            descend(near);
            const uint32_t distance = read_distance(near);
            Query right = operand(field);
            // Whoever writes (price fixing) w/5 deal may mean a phrase.
            if (implied_ands_ > earlier_ands)
                reject(near,
                       "both sides must be words, phrases in quotes, or groups with OR or AND written out");
            try {
                left = spread_proximity({list(std::move(left), std::move(right)), distance,
                                         to_lower(near.text[0]) == 'p', negated});
            } catch (const UsageError& error) {
                reject(near, error.what());
            }
        }
        depth_ = outer_depth;
        return left;
    }

    Query operand(std::string_view field) {
        const Token token = take();
        switch (token.type) {
            case Type::text:
            case Type::quoted: return clause(field);
            case Type::field:
            case Type::contains:
                if (!is_query_field(token.text, schema_))
                    reject(token, "there is no such field; quote the text to search for it");
                descend(token);
                return operand(token.text);
            case Type::family: return {Family{list(operand(field)), false}};
            case Type::open: {
                descend(token);
                Query group = any_of(field);
                if (!accept(Type::close)) reject(token, "this parenthesis is never closed");
                return group;
            }
            default: reject(token, "a word or phrase is missing");
        }
    }

    /// Reads the text just taken. To dtSearch, words in a row are a phrase.
    Query clause(std::string_view field) {
        const size_t first = next_ - 1;
        const bool is_after_colon = first > 0 && tokens_[first - 1].type == Type::field;
        while (is_dtsearch() && !is_after_colon && peek().is_text()) take();
        const Clause written{text_, field, std::span(tokens_).subspan(first, next_ - first), schema_,
                             options_};
        Query query = read_clause(written);
        if (take_clause_) take_clause_(written, query);
        if (peek().type == Type::weight) weigh(query, take());
        return query;
    }

    void weigh(Query& query, const Token& weight) const {
        if (auto* readings = std::get_if<AnyOf>(&query.node)) {
            for (Query& reading : readings->operands) weigh(reading, weight);
        } else if (auto* phrase = std::get_if<Phrase>(&query.node);
                   phrase != nullptr && phrase->has_positions) {
            phrase->weight = read_weight(weight.text).value();
        } else {
            reject(weight, "only words and phrases have weights; quote this to search for it");
        }
    }

    uint32_t read_distance(const Token& token) const {
        const std::string_view digits = token.text.substr(token.text.find('/') + 1);
        uint32_t distance = 0;
        if (std::from_chars(digits.begin(), digits.end(), distance).ptr != digits.end() || distance == 0 ||
            distance > analysis::value_gap) {
            reject(token, fmt::format("the distance is a number from 1 to {}; quote this to search for it",
                                      analysis::value_gap));
        }
        return distance;
    }

    void descend(const Token& token) {
        constexpr int deepest = 200;
        if (++depth_ > deepest) reject(token, fmt::format("a query may nest {} levels deep", deepest));
    }

    const Token& peek(size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }

    Token take() {
        const Token token = peek();
        ++next_;
        return token;
    }

    bool accept(Type type) {
        if (peek().type != type) return false;
        ++next_;
        return true;
    }

    [[noreturn]] void reject(const Token& token, std::string_view problem) const {
        throw QueryError(text_, token.text, problem);
    }

    std::string_view text_;
    const Schema& schema_;
    const QueryOptions& options_;
    TakeClause take_clause_;
    std::vector<Token> tokens_;
    size_t next_ = 0;
    int depth_ = 0;
    /// The places so far where two operands follow each other with no AND.
    size_t implied_ands_ = 0;
};

/// A field that the index leaves out would find nothing, and say nothing of it.
void require_fields(const Query& query, const Schema& schema) {
    for (const Query& operand : operands_of(query)) require_fields(operand, schema);
    const auto* phrase = std::get_if<Phrase>(&query.node);
    const auto* range = std::get_if<Range>(&query.node);
    if (schema.fulltext || (phrase == nullptr && range == nullptr)) return;
    const Field field = phrase != nullptr ? phrase->fields[0] : range->field;
    const bool is_always_there = field >= Field::type && field <= Field::sha256;
    if (schema.info(field).indexing == Indexing::words || !(schema.text || is_always_there))
        throw UsageError(fmt::format("this index cannot answer `{}`, as its job set index.fulltext = false",
                                     explain(query, schema)));
}

size_t column_of(std::string_view query, std::string_view at) {
    return 1 + std::count_if(query.data(), at.data(), std::not_fn(is_continuation_byte));
}

std::string describe_place(std::string_view query, std::string_view at) {
    const std::string_view rest = query.substr(at.data() - query.data());
    if (trim(query).empty()) return {};
    if (rest.empty()) return "at the end of the query: ";
    return fmt::format("at character {} of the query, `{}`: ", column_of(query, at),
                       rest.substr(0, character_start(rest, 30)));
}

}  // namespace

QueryError::QueryError(std::string_view query, std::string_view at, std::string_view problem)
    : UsageError(describe_place(query, at) += problem),
      offset_(at.data() - query.data()),
      size_(at.size()),
      column_(column_of(query, at)),
      problem_start_(describe_place(query, at).size()) {}

bool has_positions(const Query& query) {
    if (const auto* phrase = std::get_if<Phrase>(&query.node)) return phrase->has_positions;
    if (const auto* group = std::get_if<AnyOf>(&query.node))
        return std::ranges::all_of(group->operands, has_positions);
    return std::holds_alternative<Near>(query.node);
}

std::span<const Query> operands_of(const Query& query) {
    return std::visit(
        [](const auto& node) -> std::span<const Query> {
            if constexpr (requires { node.operands; }) return node.operands;
            return {};
        },
        query.node);
}

void for_each_clause(std::string_view text, const Schema& schema, const QueryOptions& options,
                     const TakeClause& take) {
    Parser(text, schema, options, take).parse();
}

Query parse_query(std::string_view text, const Schema& schema, const QueryOptions& options) {
    Query query = Parser(text, schema, options).parse();
    require_fields(query, schema);
    return fit_to_index(std::move(query), schema);
}

}  // namespace windrow::search
