#pragma once

#include <yaz/z-core.h>

#include <functional>
#include <string>

#include "apps/serve/cql.h"

namespace windrow::apps {

/// One of Z39.50's Bib-1 diagnostics.
class Bib1Diagnostic : public Diagnostic {
  public:
    using Diagnostic::Diagnostic;
};

/// A Z39.50 query as CQL. `cql_of_set` gives the query of an earlier result set. Throws Bib1Diagnostic for
/// all that it cannot translate exactly.
std::string to_cql(const Z_Query& query, const std::function<std::string(const char*)>& cql_of_set);

}  // namespace windrow::apps
