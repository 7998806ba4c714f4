#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "apps/serve/access.h"
#include "apps/serve/readers.h"

namespace windrow::apps {

/// Serves Z39.50 for as long as the result lives, with a thread for each connection. Port 0 is any free one,
/// which `port` then becomes.
std::shared_ptr<void> serve_z3950(const std::string& address, uint16_t& port, const Access& access,
                                  Readers& readers);

}  // namespace windrow::apps
