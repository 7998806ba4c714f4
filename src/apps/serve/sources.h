#pragma once

#include "apps/serve/job_order.h"
#include "apps/serve/readers.h"

namespace windrow::apps {

/// Lists the files and folders at `path`, and on request the custodians of those that are indexed.
Response get_sources(const Request& request, const JobRules& rules, Readers& readers);

}  // namespace windrow::apps
