#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "apps/known/nsrl.h"
#include "apps/known/set_writer.h"
#include "base/error.h"

// Where hashes come from. Of several for one file, each source gives the strongest.
namespace windrow::apps {

/// Adds an MD5, SHA-1 or SHA-256 in hex. False, with nothing added, for anything else.
bool add_hex(std::string_view text, KnownSetWriter& set);

Error no_hashes_in(const std::string& path);

/// Returns the number of lines that should have held a hash and did not, and warns of them. If the text
/// proves to be an NSRL delta, it is applied to `release` instead, and nothing is returned.
std::optional<uint64_t> add_hash_list(const std::string& path, KnownSetWriter& set, NsrlRelease& release);

void add_index(const std::string& path, KnownSetWriter& set);

}  // namespace windrow::apps
