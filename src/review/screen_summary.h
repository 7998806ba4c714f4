#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/json.h"
#include "review/screening.h"

namespace windrow::review {

/// What `export` and `report` say about a screen.
class ScreenSummary {
  public:
    ScreenSummary() = default;
    ScreenSummary(const index::Index& index, const Criteria& criteria, const Screening& screening);

    /// Names on standard error each line that matches nothing, and each family to claw back.
    void warn() const;
    /// A heading and each line with its count; nothing without a screen.
    std::vector<std::string> describe_lines() const;
    /// Adds the keys `screen` and `already_delivered` to an open object.
    void add_to(JsonWriter& json) const;

  private:
    struct Line {
        ScreenLine line;
        uint64_t matches;
    };

    struct Clawback {
        BatesRange numbers;
        std::string location;
    };

    std::vector<Line> lines_;
    std::vector<Clawback> clawbacks_;
};

/// Such as "WR-001" or "WR-001 to WR-003". Where the numbers are not known, it gives the head's id.
std::string describe_numbers(const BatesRange& numbers);

}  // namespace windrow::review
