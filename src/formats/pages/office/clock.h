#pragma once

#include <cstdint>

namespace windrow::formats::office {

/// Stops this thread's calendar clock at these seconds since 1970, for all libraries. LibreOffice works out
/// fields such as DATE and NOW() anew, and has no setting against that.
void stop_clock_at(int64_t seconds);

}  // namespace windrow::formats::office
