#pragma once

#include <string_view>

// A parse of this prefix and an item's type gives two children for each page below Input::slice.end: a small
// JPEG and a large one. The large one is empty if it would be the same.
namespace windrow::inline model {

constexpr std::string_view thumbnails_prefix = "x-thumbnails/";

/// The longest side of each, in pixels.
constexpr int small_thumbnail = 160;
constexpr int large_thumbnail = 800;

}  // namespace windrow::inline model
