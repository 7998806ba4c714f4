#pragma once

#include <string_view>

namespace windrow::formats {

/// The name under which Prose::property takes a property of OpenDocument, whose `creator` and `date` tell of
/// the last change.
constexpr std::string_view from_odf_property(std::string_view name) {
    return name == "creator" ? "lastModifiedBy" : name == "date" ? "modified" : name;
}

}  // namespace windrow::formats
