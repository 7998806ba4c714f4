#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "known/set_writer.h"

// Where hashes come from. Of several for one file, each source gives the strongest.
namespace windrow {

/// Adds an MD5, SHA-1 or SHA-256 in hex. False, with nothing added, for anything else.
bool add_hex(std::string_view text, KnownSetWriter& set);

/// Each returns the number of lines or rows that should have held a hash and did not, and warns of them.
uint64_t add_hash_list(const std::string& path, KnownSetWriter& set);
uint64_t add_nsrl_database(const std::string& path, KnownSetWriter& set);

void add_index(const std::string& path, KnownSetWriter& set);

}  // namespace windrow
