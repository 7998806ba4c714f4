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

/// The locators of slack and of carved files start at these, so asking for them changes no other child's id.
constexpr uint64_t first_slack_locator = uint64_t{1} << 61;
constexpr uint64_t first_carved_locator = uint64_t{1} << 62;

/// What a reader must look for to find these children again.
inline DeletedData needed_for(std::span<const uint64_t> locators) {
    DeletedData needed;
    for (const uint64_t locator : locators) {
        if (locator >= first_slack_locator)
            (locator < first_carved_locator ? needed.slack : needed.carve) = true;
    }
    return needed;
}

}  // namespace windrow::inline model
