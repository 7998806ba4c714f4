#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "index/read/index.h"

// Each of these gives nothing for an index without addresses.
namespace windrow::search {

struct AddressCount {
    std::string name;
    uint64_t occurrences = 0;
};

struct AddressRanking {
    /// The commonest first, and then by name.
    std::vector<AddressCount> top;
    /// Of all, also those not listed.
    uint64_t occurrences = 0;
    uint64_t distinct = 0;
};

/// These two read one half of the address index each, and hold only the top `count`.
AddressRanking top_domains(const index::Index& index, size_t count);
/// A prefix is the first three characters of an address.
AddressRanking top_prefixes(const index::Index& index, size_t count);

constexpr uint64_t most_counted_in_completion = 1000;

/// The first `count` addresses that start with what was typed, in order. To bound the work, the occurrences
/// of each are counted only up to most_counted_in_completion.
std::vector<AddressCount> complete_address(const index::Index& index, std::string_view typed, size_t count);

}  // namespace windrow::search
