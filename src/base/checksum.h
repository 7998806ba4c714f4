#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/file.h"

namespace windrow::inline base {

uint64_t hash64(std::string_view bytes, uint64_t seed = 0);
/// Sixteen bytes.
std::string hash128(std::string_view bytes);

/// A file's checksum is the sum of a hash of each page of this size, so that the ranks that share a file
/// can each sum what they wrote.
constexpr size_t checksum_page_size = 8192;

/// What `bytes` add to their file's checksum. They start a page, and end one or the file.
uint64_t checksum_pages(std::string_view bytes, uint64_t offset);
uint64_t checksum_file(const File& file);

}  // namespace windrow::inline base
