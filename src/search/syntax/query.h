#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/time_zone.h"
#include "model/row_ref.h"
#include "model/schema.h"
#include "search/syntax/address_pattern.h"

namespace windrow::index {
class Index;
struct ColumnValue;
}  // namespace windrow::index

// A query as a tree. Any syntax that can be read into one can be matched.
namespace windrow::search {

struct Hit;
struct Query;

struct Word {
    /// `any` holds the place of one word between two others of a phrase.
    enum class Match : uint8_t { exact, wildcard, stem, fuzzy, any };
    /// In a wildcard, this stands for one digit.
    static constexpr char any_digit = '\1';

    /// Folded. In a wildcard, *, ? and any_digit are the only special characters.
    std::string text;
    Match match = Match::exact;
    /// A fuzzy word may differ by this many characters, though not in its first `fixed_bytes`.
    size_t edits = 0;
    size_t fixed_bytes = 0;
    /// Of a stem, as Xapian names it.
    std::string language = {};

    auto operator<=>(const Word&) const = default;
};

struct Everything {};

/// One or more words in a row, in any of the fields. The value of an exact field is one word.
struct Phrase {
    std::vector<Field> fields;
    std::vector<Word> words;
    /// False for the value of an exact field.
    bool has_positions = true;
    /// Its score is multiplied by this.
    double weight = 1;
    /// Unless empty, a field of spans, of which one must hold the words. With no words, every span matches.
    std::string spans = {};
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
    /// As it was written.
    std::string text;
};

/// A field that culling adds.
struct Lookup {
    /// A RowFinder of search/syntax/search_fields.h.
    std::function<void(const index::Index&, const std::function<void(RowRef)>&)> find;
    /// As they were written.
    std::string field;
    std::string value;
    /// In place of `find`, for hits that have scores. They are in row order.
    std::function<std::vector<Hit>(const index::Index&)> rank = {};
};

/// The items of which some value in a side column passes a test.
struct ColumnTest {
    std::string field;
    /// As it was written.
    std::string value;
    std::function<bool(const index::ColumnValue&)> passes;
};

/// `path:`, `folder:` or `ext:`.
struct PathFilter {
    std::string field;
    /// As it was written.
    std::string value;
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
    std::variant<Everything, Phrase, Range, Addresses, Lookup, ColumnTest, PathFilter, AllOf, AnyOf, Not,
                 Near, Family>
        node;
};

/// Whether its matches have places in the text, as the operands of Near must.
bool has_positions(const Query& query);

/// None for a query that is not made of others.
std::span<const Query> operands_of(const Query& query);

enum class Syntax : uint8_t { windrow, dtsearch };

struct QueryOptions {
    Syntax syntax = Syntax::windrow;
    /// Of dates that do not end in Z.
    TimeZone zone = {};
    /// The language of stems, as `find_stemmer` gives it. If empty, each word's script decides.
    std::string stemmer = {};
};

/// A query cannot be read. The message says where and what is wrong.
class QueryError : public UsageError {
  public:
    /// `at` is a view of the query.
    QueryError(std::string_view query, std::string_view at, std::string_view problem);

    /// The bytes of the query that are at fault. None at its end, where something is missing.
    size_t offset() const { return offset_; }
    size_t size() const { return size_; }
    /// The same place in characters, from 1.
    size_t column() const { return column_; }
    /// The message without the place.
    const char* problem() const { return what() + problem_start_; }

  private:
    size_t offset_;
    size_t size_;
    size_t column_;
    size_t problem_start_;
};

/// Throws QueryError.
Query parse_query(std::string_view text, const Schema& schema, const QueryOptions& options = {});

/// How a query was read: in Windrow's syntax, with every operator and group written out.
std::string explain(const Query& query, const Schema& schema, const TimeZone& zone = {});
std::string explain(const Word& word);

/// For std::visit.
template <class... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};

template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace windrow::search
