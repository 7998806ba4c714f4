#pragma once

#include <windrow/index.h>
#include <windrow/item.h>
#include <windrow/query.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace windrow::inline v1 {

/// What counts as a term. The members are the options of `windrow terms`.
struct TermKind {
    /// More than one makes phrases.
    std::uint64_t words = 1;
    /// If given, the terms are the values of this field, which `annotate` or `cluster` has made.
    std::string field = {};
    bool stop_words = true;
};

struct TermTotal {
    std::string term;
    std::uint64_t documents = 0;
    std::uint64_t occurrences = 0;
};

/// A document-term matrix, in compressed sparse rows.
struct TermMatrix {
    /// One for each column, in the order of their bytes.
    std::vector<std::string> terms;
    /// Row N has the entries from `row_starts[N]` to `row_starts[N + 1]`.
    std::vector<std::int64_t> row_starts;
    std::vector<std::int32_t> columns;
    std::vector<std::int32_t> counts;
};

/// All hits of a query, unranked, in the order that is quickest to read. It takes 16 bytes for each.
class Selection {
  public:
    /// `check` is as for a Searcher.
    Selection(Index index, const Query& query, std::function<void()> check = {});

    std::uint64_t size() const;

    // These take a number below size(), or throw UsageError.
    std::string id(std::uint64_t number) const;
    /// Spans, `cluster`, `language` and `reading_level` are in `meta` only if `also` names them.
    Item item(std::uint64_t number, const std::vector<std::string>& also = {}) const;
    std::string text(std::uint64_t number) const;

    /// The commonest first. A limit of 0 gives all.
    std::vector<TermTotal> terms(const TermKind& kind = {}, std::uint64_t limit = 0) const;
    /// A row for each item, and a column for each term that at least `least_documents` of them have.
    TermMatrix matrix(const TermKind& kind = {}, std::uint64_t least_documents = 1) const;

  private:
    struct Rows;

    Index index_;
    std::function<void()> check_;
    std::shared_ptr<const Rows> rows_;
};

}  // namespace windrow::inline v1
