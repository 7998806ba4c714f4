#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace windrow::apps {

/// A file of src/apps/serve/web/assets, which are built into the program.
std::optional<std::string_view> find_asset(std::string_view name);

/// It changes when any of them does.
uint64_t hash_assets();

}  // namespace windrow::apps
