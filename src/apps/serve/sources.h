#pragma once

#include "apps/serve/job_order.h"
#include "apps/serve/readers.h"

namespace windrow::apps {

/// What a job could read at `path`, and whose the index holds it to be.
Response get_sources(const Request& request, const JobRules& rules, Readers& readers);

}  // namespace windrow::apps
