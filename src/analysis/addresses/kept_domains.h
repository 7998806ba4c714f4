#pragma once

#include <string_view>

namespace windrow::analysis {

/// Whether the index keeps the addresses at a folded domain: its job lists no domains, or this one or one
/// above it.
bool is_kept_domain(std::string_view domain);

}  // namespace windrow::analysis
