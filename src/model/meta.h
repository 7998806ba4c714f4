#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace windrow::inline model {

struct MetaField {
    std::string name;
    /// Exactly one, unless the field repeats.
    std::vector<std::string> values;
    bool repeats = false;
};

/// Item::meta, which is stored as a JSON object.
using Meta = std::vector<MetaField>;

void write_meta(JsonWriter& json, const Meta& meta);
Meta parse_meta(const std::string& json);

}  // namespace windrow::inline model
