#pragma once

#include <string>

#include "apps/serve/readers.h"

namespace windrow::apps {

/// Answers an OAI-PMH 2.0 request that comes as a GET or a form. `contact` is an email address.
Response answer_oai(const Request& request, Readers& readers, const std::string& contact);

}  // namespace windrow::apps
