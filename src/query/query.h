#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/field.h"
#include "query/address_pattern.h"

// A query as a tree. Any syntax that can be read into one can be matched.
namespace windrow {

struct Query;

struct Word {
    enum class Match : uint8_t { exact, wildcard, stem };

    /// Folded. In a wildcard, * and ? are the only special characters.
    std::string text;
    Match match = Match::exact;

    auto operator<=>(const Word&) const = default;
};

struct Everything {};

/// One or more words in a row, in any of the fields. The value of an exact field is one word.
struct Phrase {
    std::vector<Field> fields;
    std::vector<Word> words;
};

/// Both ends count.
struct Range {
    Field field;
    double low;
    double high;
};

struct Addresses {
    /// None for all.
    std::vector<Field> fields;
    AddressPattern pattern;
};

struct AllOf {
    std::vector<Query> operands;
};

struct AnyOf {
    std::vector<Query> operands;
};

/// One operand.
struct Not {
    std::vector<Query> operands;
};

/// Two operands that have positions and do not overlap, with their nearest ends at most `distance` apart.
struct Near {
    std::vector<Query> operands;
    uint32_t distance;
    bool in_order;
    /// The first operand, where the second is not near it.
    bool negated;
};

/// Every member of each family in which one matches the one operand.
struct Family {
    std::vector<Query> operands;
    /// The member that matches must be the head.
    bool by_head;
};

struct Query {
    std::variant<Everything, Phrase, Range, Addresses, AllOf, AnyOf, Not, Near, Family> node;
};

/// Whether its matches have places in the text, as the operands of Near must.
bool has_positions(const Query& query);

/// The first "and", "or" or "not" between two other things, which is a word though it may not be meant so.
std::optional<std::string_view> find_doubtful_operator(std::string_view text);

/// Throws UsageError, which says where and what is wrong.
Query parse_query(std::string_view text);

}  // namespace windrow
