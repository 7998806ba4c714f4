#pragma once

#include <cstdint>
#include <span>
#include <tuple>

namespace windrow::inline model {

/// The forensic work that is done only on request. config/defaults.toml explains each, under [deleted].
struct DeletedData {
    bool carve = false;
    bool slack = false;
    bool ssdeep = false;

    bool operator==(const DeletedData&) const = default;
    DeletedData operator|(const DeletedData& other) const {
        return {carve || other.carve, slack || other.slack, ssdeep || other.ssdeep};
    }
    auto members() { return std::tie(carve, slack, ssdeep); }
};

/// These mark the locators of slack and of carved files, so that asking for them changes no other child's id.
constexpr uint64_t slack_bit = uint64_t{1} << 59;
constexpr uint64_t carved_bit = uint64_t{1} << 60;

/// What a reader must look for to find these children again.
inline DeletedData needed_for(std::span<const uint64_t> locators) {
    uint64_t bits = 0;
    for (const uint64_t locator : locators) bits |= locator;
    return {.carve = (bits & carved_bit) != 0, .slack = (bits & slack_bit) != 0};
}

}  // namespace windrow::inline model
