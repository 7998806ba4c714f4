#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

#include "search/searcher.h"

namespace windrow::apps {

/// One of SRU's diagnostics. Its message is the details.
class Diagnostic : public std::runtime_error {
  public:
    Diagnostic(int code, const std::string& details) : std::runtime_error(details), code_(code) {}

    int code() const { return code_; }

  private:
    int code_;
};

struct ContextSet {
    std::string_view prefix;
    std::string_view identifier;
};

constexpr std::array<ContextSet, 3> context_sets = {{
    {"dc", "info:srw/cql-context-set/1/dc-v1.1"},
    {"cql", "info:srw/cql-context-set/1/cql-v1.2"},
    {"windrow", "urn:windrow:fields"},
}};

struct CqlIndex {
    std::string_view name;
    /// The fields of a query that it stands for, with spaces between. None is all that a bare word finds.
    std::string_view fields;
};

/// Besides these, windrow.FIELD is any field of a query.
constexpr auto cql_indexes = std::to_array<CqlIndex>({
    {"cql.serverChoice", ""},
    {"cql.anywhere", ""},
    {"cql.keywords", ""},
    {"cql.allRecords", ""},
    {"dc.title", "title subject name"},
    {"dc.creator", "author from"},
    {"dc.subject", "subject"},
    {"dc.description", "body"},
    {"dc.date", "date"},
    {"dc.type", "kind"},
    {"dc.format", "type"},
});

struct TranslatedQuery {
    /// In Windrow's own syntax.
    std::string text;
    search::Order order = search::Order::relevance;
};

/// Throws Diagnostic for all that it cannot translate exactly.
TranslatedQuery translate_cql(const std::string& cql, const Schema& schema);

}  // namespace windrow::apps
