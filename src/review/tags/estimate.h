#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "review/tags/coding.h"

// What a review has yet to find, from a random sample of the unreviewed items.
namespace windrow::review {

struct Interval {
    uint64_t low = 0;
    uint64_t high = 0;
};

/// The exact 95% confidence interval for the relevant items of a population, if a sample drawn without
/// replacement held `relevant` of them. It inverts the hypergeometric distribution's two tails.
Interval estimate_relevant(uint64_t population, uint64_t sample, uint64_t relevant);

struct Sample {
    /// The tag that its items have.
    std::string tag;
    std::vector<RowRef> items;
};

/// Draws from the unreviewed items, and records that in the index. `question` tells this review from others.
/// The same draw again gives the same sample.
Sample draw_sample(const index::Index& index, const Coding& coding, const std::string& question,
                   uint64_t size, uint64_t seed);

struct Estimate {
    std::string tag;
    uint64_t seed = 0;
    /// The items that were unreviewed when the sample was drawn.
    uint64_t population = 0;
    uint64_t sample = 0;
    uint64_t relevant_in_sample = 0;
    /// The relevant items that are known now, and those that are not.
    uint64_t found = 0;
    uint64_t left = 0;
    Interval left_interval;

    /// If so many are left.
    double recall(uint64_t missed) const {
        return missed == 0 ? 1 : static_cast<double>(found) / static_cast<double>(found + missed);
    }
};

/// From the question's latest sample. Throws a message for the user unless all of it has been reviewed.
Estimate estimate_left(const index::Index& index, const Coding& coding, const std::string& question);

}  // namespace windrow::review
