#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/key_range.h"

namespace windrow::search {

/// The keys of the address index that a pattern covers. A row may be under several.
using AddressPattern = std::vector<KeyRange>;

constexpr std::string_view address_pattern_forms = "ann@example.org, ann*, @example.org or @*.example.org";

/// Nothing if the text has none of those forms. An address also covers itself with any "+tag", and a
/// domain both its punycode and its Unicode.
std::optional<AddressPattern> parse_address_pattern(std::string_view text);

/// Whether the pattern finds an address, which is as AddressScanner gives it.
bool covers(const AddressPattern& pattern, std::string_view address);

}  // namespace windrow::search
