#include "query/query.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/ascii.h"
#include "base/error.h"
#include "model/field_table.h"
#include "query/clause.h"
#include "query/lexer.h"
#include "text/terms.h"

namespace windrow {
namespace {

using Type = Token::Type;

/// From loosest to tightest: OR; AND, written or not; NOT; w/N and pre/N.
class Parser {
  public:
    explicit Parser(std::string_view text) : text_(text), tokens_(split_query(text)) {}

    Query parse() {
        if (peek().type == Type::end) throw UsageError("the query is empty; * finds everything");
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

    Query any_of(std::string_view field) {
        std::vector<Query> operands = list(all_of(field));
        while (accept(Type::or_)) operands.push_back(all_of(field));
        return combine<AnyOf>(std::move(operands));
    }

    Query all_of(std::string_view field) {
        std::vector<Query> operands = list(negation(field));
        while (peek().type != Type::or_ && peek().type != Type::close && peek().type != Type::end) {
            accept(Type::and_);
            operands.push_back(negation(field));
        }
        return combine<AllOf>(std::move(operands));
    }

    Query negation(std::string_view field) {
        bool is_negated = false;
        while (accept(Type::not_)) is_negated = !is_negated;
        return is_negated ? Query{Not{list(proximity(field))}} : proximity(field);
    }

    Query proximity(std::string_view field) {
        const int outer_depth = depth_;
        Query left = operand(field);
        while (peek().type == Type::near || (peek().type == Type::not_ && peek(1).type == Type::near)) {
            const bool negated = accept(Type::not_);
            const Token near = take();
            descend(near);
            const uint32_t distance = read_distance(near);
            Query right = operand(field);
            if (!has_positions(left) || !has_positions(right)) {
                reject(near, "both sides must be words, phrases, or groups of them joined by OR");
            }
            left = {Near{list(std::move(left), std::move(right)), distance, to_lower(near.text[0]) == 'p',
                         negated}};
        }
        depth_ = outer_depth;
        return left;
    }

    Query operand(std::string_view field) {
        const Token token = take();
        switch (token.type) {
            case Type::text:
            case Type::quoted: return clause(field, token);
            case Type::field:
                if (!is_query_field(token.text))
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

    Query clause(std::string_view field, const Token& token) const {
        try {
            return read_clause(field, token.text, token.type == Type::quoted);
        } catch (const UsageError& error) {
            reject(token, error.what());
        }
    }

    uint32_t read_distance(const Token& token) const {
        const std::string_view digits = token.text.substr(token.text.find('/') + 1);
        uint32_t distance = 0;
        if (std::from_chars(digits.begin(), digits.end(), distance).ptr != digits.end() || distance == 0 ||
            distance > value_gap) {
            reject(token, fmt::format("the distance is a number from 1 to {}; quote this to search for it",
                                      value_gap));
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
        reject_query(text_, token.text, problem);
    }

    std::string_view text_;
    std::vector<Token> tokens_;
    size_t next_ = 0;
    int depth_ = 0;
};

}  // namespace

bool has_positions(const Query& query) {
    if (const auto* phrase = std::get_if<Phrase>(&query.node))
        return info(phrase->fields[0]).indexing == Indexing::words;
    if (const auto* group = std::get_if<AnyOf>(&query.node))
        return std::ranges::all_of(group->operands, has_positions);
    return std::holds_alternative<Near>(query.node);
}

std::optional<std::string_view> find_doubtful_operator(std::string_view text) {
    const std::vector<Token> tokens = split_query(text);
    for (size_t at = 1; at + 2 < tokens.size(); ++at) {
        const std::string word = to_lower(tokens[at].text);
        if (tokens[at].type == Type::text && (word == "and" || word == "or" || word == "not"))
            return tokens[at].text;
    }
    return std::nullopt;
}

Query parse_query(std::string_view text) {
    return Parser(text).parse();
}

}  // namespace windrow
