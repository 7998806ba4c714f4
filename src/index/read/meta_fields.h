#pragma once

#include <optional>
#include <string_view>

#include "index/read/index.h"

namespace windrow::index {

/// How users name a part of an item's `meta`, as in meta.subject.
constexpr std::string_view meta_prefix = "meta.";

/// Describes the part of `meta` that a lower-case key such as "meta.subject" names: a field, or a property
/// that some item of the index has. The result points into the index or the key.
std::optional<FieldInfo> find_meta_field(const Index& index, std::string_view key);

}  // namespace windrow::index
