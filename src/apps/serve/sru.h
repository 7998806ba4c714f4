#pragma once

#include "apps/serve/readers.h"

namespace windrow::apps {

/// Answers an SRU request that comes as a GET, a form or SOAP. What is wrong with it is a diagnostic.
Response answer_sru(const Request& request, Readers& readers);

}  // namespace windrow::apps
