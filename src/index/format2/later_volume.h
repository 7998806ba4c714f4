#pragma once

#include "model/status.h"

namespace windrow::index::format2 {

/// Windrow 0.4 and earlier had no flag for a later volume of a split set. Only these words mark one.
inline bool is_later_volume(const Outcome& outcome) {
    return outcome.reason.find("it is a later volume of a split set, which is read from its first volume") !=
           std::string::npos;
}

}  // namespace windrow::index::format2
