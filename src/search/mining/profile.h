#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "index/read/column_values.h"

// The fields that need no annotator: an item's language and reading level.
namespace windrow::search {

/// To change how a profile is taken, change this too, so that stored ones are made again.
constexpr std::string_view profile_maker = "profile 1";

struct Profile {
    /// An ISO 639 code, or empty if the text does not show one.
    std::string language;
    /// The Flesch-Kincaid grade. Only English has one.
    std::optional<double> reading_level;

    index::ColumnValues values_of(std::string_view field) const;
};

std::span<const ColumnField> profile_fields();
/// Null for any other name.
const ColumnField* find_profile_field(std::string_view name);

bool has_language_library();

/// Judges by the start of the item's prose. Throws Error if CLD2 is not installed.
Profile take_profile(const index::Index& index, RowRef item);

/// The code of a language that is given by its code or its English name. Wildcards stay. Throws UsageError.
std::string language_code(std::string_view given);

}  // namespace windrow::search
