#pragma once

#include <string>

#include "apps/serve/access.h"
#include "apps/serve/facet_warmer.h"
#include "apps/serve/jobs.h"
#include "apps/serve/overview_count.h"
#include "apps/serve/pictures.h"
#include "apps/serve/readers.h"

namespace windrow::apps {

/// All that the server answers: the pages, the REST API, SRU and OAI-PMH.
struct Site {
    Access access;
    Readers& readers;
    OverviewCount& overview;
    FacetWarmer& warmer;
    Pictures& pictures;
    /// Null unless it takes jobs.
    Jobs* jobs;
    std::string passwords;
    /// The email address that OAI-PMH gives.
    std::string contact;

    /// Whatever goes wrong is a response.
    Response answer(const Request& request) const;
};

}  // namespace windrow::apps
