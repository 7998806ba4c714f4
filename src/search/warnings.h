#pragma once

#include <optional>
#include <string>
#include <vector>

#include "search/searcher.h"

namespace windrow::search {

/// Finds where a query that can be run may not mean what its author thinks: a word that loses its signs,
/// such as C++, or a custodian or type that does not exist.
class QueryChecker {
  public:
    explicit QueryChecker(const index::Index& index) : index_(index) {}

    /// One sentence for each, with the criterion's place. `options` are those that it was read with.
    std::vector<std::string> warnings(const Criterion& criterion, const QueryOptions& options);

  private:
    const index::Index& index_;
    /// Listed when a query first names one.
    std::optional<std::vector<std::string>> custodians_;
};

}  // namespace windrow::search
