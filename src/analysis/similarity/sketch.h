#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/words/folding.h"

// A sketch is a MinHash of the three-word shingles in a document's body: a byte for each of 256 bins.
namespace windrow::analysis {

/// Empty for a body that is too short to tell anything by.
std::string make_sketch(std::string_view document, Folding folding);

/// Estimates the share of their shingles that two texts have in common: their Jaccard index.
double compare_sketches(std::string_view a, std::string_view b);

/// Look-up keys, of which similar sketches almost surely share one, and others hardly ever.
std::vector<std::string> band_keys(std::string_view sketch);

}  // namespace windrow::analysis
