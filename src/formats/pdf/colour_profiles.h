#pragma once

namespace windrow::formats {

/// While one lives, Poppler finds no colour profile readable, and uses each one's plain alternative. It would
/// otherwise spend some ten milliseconds of every page on colours that text does not need.
class WithoutColourProfiles {
  public:
    WithoutColourProfiles();
    WithoutColourProfiles(const WithoutColourProfiles&) = delete;
    WithoutColourProfiles& operator=(const WithoutColourProfiles&) = delete;
    ~WithoutColourProfiles();
};

}  // namespace windrow::formats
