#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace windrow::inline base {

/// Reads "512", "512M", "1.5g", "2 GB" or "2GiB". The units are powers of 1,024.
std::optional<uint64_t> parse_size(std::string_view text);

/// Such as "1.5 GiB".
std::string format_size(uint64_t bytes);

/// Such as "1 file" or "6,046 files".
std::string format_count(uint64_t count, std::string_view noun = {});

}  // namespace windrow::inline base
