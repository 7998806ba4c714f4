#include "extract/walk/unpack_budget.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/quantity.h"

namespace windrow::extract {

uint64_t UnpackBudget::allowance_for(uint64_t size) const {
    const __uint128_t allowance = settings_.expansion + __uint128_t{settings_.expansion_ratio} * size;
    return static_cast<uint64_t>(std::min<__uint128_t>(allowance, UINT64_MAX / 2));
}

void UnpackBudget::charge(uint64_t bytes, uint64_t ceiling) {
    // Ranks add up what they unpack in steps, which few honest work units fill.
    const uint64_t step = unit_.is<SpilledItems>() ? uint64_t{8} << 20 : uint64_t{32} << 20;
    if (unpacked_ - unpacked_and_shared_ >= step) {
        const uint64_t total =
            sharer_.add_unpacked(unpacked_ - std::exchange(unpacked_and_shared_, unpacked_));
        // A load file's size says nothing of its natives', each of which has its own allowance.
        is_source_exhausted_ =
            unit_.version.load_file.empty() && total > allowance_for(unit_.version.signature.size);
    }
    if (unpacked_ + bytes > ceiling || is_source_exhausted_) {
        throw Trouble(Status::limit,
                      fmt::format("it unpacks to more than {} plus {} times its size",
                                  format_size(settings_.expansion), settings_.expansion_ratio));
    }
    unpacked_ += bytes;
}

}  // namespace windrow::extract
