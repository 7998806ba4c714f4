#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/serve/readers.h"

namespace windrow::apps {

/// From `q` and `syntax`.
search::Request query_of(const Request& request);

/// The one facet that search::FacetTable lacks, as tags change between commits.
inline const search::Facet tag_facet{"tag"};

/// The hits that a request's query and filters choose.
class Selection {
  public:
    Selection(const Request& request, const Reader& reader, bool scores);

    search::Searcher& searcher() { return searcher_; }
    const search::Filters& filters() const { return filters_; }
    bool folds() const { return query_.unique; }

    /// The query's hits, without those that have the tag `yes` or `no`.
    search::Hits matches();
    search::Hits narrow(search::Hits hits, search::Filters filters);
    /// Filtered and folded.
    search::Hits hits() { return searcher_.fold(narrow(matches(), filters_)); }
    /// In the order that `sort` names.
    search::Results search(uint64_t start, uint64_t limit);

    /// How many of the hits have each value. The texts last as long as this object.
    std::vector<search::FacetValue> count(const search::Hits& hits, const search::Facet& facet);

    /// As they were when this was first called. Throws DamageError.
    const TagList& tags();
    /// Why the tags cannot be read, or empty. A search that does not choose by them goes on without.
    std::string tag_damage();

  private:
    /// For each hit, whether it has any of these tags. An empty name stands for having none.
    std::vector<bool> find_tagged(const search::Hits& hits, const std::vector<std::string>& names);

    const Request& request_;
    const Reader& reader_;
    search::Request query_;
    search::Searcher searcher_;
    search::Filters filters_;
    /// The tags `yes` and `no`, or neither.
    std::vector<std::string> verdicts_;
    std::optional<TagList> tags_;
};

}  // namespace windrow::apps
