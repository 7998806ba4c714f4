#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/content.h"
#include "model/item.h"

// ssdeep hashes, from libfuzzy. It is loaded at first use, so other jobs and searches do not need it.
namespace windrow::analysis {

constexpr std::string_view ssdeep_property = "ssdeep";

bool has_libfuzzy();

/// As the ssdeep program prints it. Empty past libfuzzy's limit of 192G. `poll` is called after each chunk.
/// Throws Error without libfuzzy, and Trouble if the bytes cannot be read.
std::string compute_ssdeep(const Content& content, const std::function<void()>& poll);

/// From 0 to 100. Throws Error without libfuzzy.
int compare_ssdeep(const std::string& first, const std::string& second);

/// Empty if the item has none.
std::string ssdeep_of(const Item& item);

/// The look-up keys of a hash, each once. Two hashes with a score above 0 have one in common. None if the
/// text is no hash.
std::vector<std::string> ssdeep_keys(std::string_view hash);

}  // namespace windrow::analysis
