#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "review/screen_summary.h"
#include "review/selection.h"

namespace windrow::review {

/// Each counts documents that an export would write.
struct TermCounts {
    uint64_t hits = 0;
    uint64_t with_families = 0;
    /// Hit by no other term.
    uint64_t unique = 0;
};

struct TermReport {
    struct Row {
        const Criterion* term;
        /// Why it could not be run; else empty.
        std::string problem;
        TermCounts counts = {};
    };

    /// In the order of the list.
    std::vector<Row> rows;
    /// For all terms together. `unique` counts the documents that just one term hits.
    TermCounts total;
    /// The documents, with their families, that the counts leave out.
    std::map<Fate, uint64_t> left_out;
    ScreenSummary screen;
};

/// `criteria` are the selector's, and have inherited from `history`.
TermReport report_terms(Selector& selector, const Criteria& criteria, const History& history);

}  // namespace windrow::review
