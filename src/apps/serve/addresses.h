#pragma once

#include "apps/serve/readers.h"

namespace windrow::apps {

/// The first addresses that start with `prefix`.
Response get_completions(const Request& request, const Reader& reader);
/// The records that hold an address which fits `pattern`.
Response get_records(const Request& request, const Reader& reader);

}  // namespace windrow::apps
