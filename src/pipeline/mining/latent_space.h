#pragma once

#include <string>
#include <vector>

#include "analysis/clusters/lsi.h"
#include "search/mining/term_counter.h"

namespace windrow::pipeline {

/// What every rank needs to place an item.
struct LatentSpace {
    std::vector<std::string> terms;
    std::vector<float> rarities;
    analysis::Vectors term_vectors;

    /// An item's terms by TF-IDF, with length 1. The counts are by this space's numbers.
    std::vector<analysis::Weight> weigh(std::span<const search::TermCount> counts) const;
    /// A counter that knows just these terms.
    search::TermCounter make_counter(const index::Index& index) const;
};

struct Sample {
    LatentSpace space;
    /// Of the sampled items that have a place, in the order of their ids.
    analysis::SparseRows rows;
    analysis::Vectors places;
};

/// Learns from the items with the lowest ids, which are a random sample however the index was built.
Sample learn_latent_space(const index::Index& index, uint64_t clusters, uint64_t dimensions);

}  // namespace windrow::pipeline
