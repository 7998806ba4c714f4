#pragma once

#include "apps/common/command.h"

namespace windrow::apps {

/// It becomes windrow-serve, which reads the same options.
Command serve_command();

}  // namespace windrow::apps
