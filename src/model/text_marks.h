#pragma once

#include <array>
#include <string_view>

// Marks tell a reader of the stored text what a passage is: "⟦deleted: old words⟧". A mark's label is no
// word, so it is never searched and breaks no phrase.
namespace windrow::inline model::marks {

constexpr std::string_view hidden = "⟦hidden: ";
constexpr std::string_view deleted = "⟦deleted: ";
/// Holds a sheet's name, on the line above its rows.
constexpr std::string_view sheet = "⟦sheet: ";
constexpr std::string_view end = "⟧";

inline constexpr std::array<std::string_view, 3> openings = {hidden, deleted, sheet};

}  // namespace windrow::inline model::marks
