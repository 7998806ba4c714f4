#pragma once

#include <cstdint>
#include <map>
#include <optional>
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

/// The counts of a list's terms in some of the documents.
struct ListCounts {
    /// In the order of the list.
    std::vector<TermCounts> terms;
    /// For all terms together. `unique` counts the documents that just one term hits.
    TermCounts total = {};
};

struct TermReport {
    struct Row {
        const Criterion* term;
        /// Why it could not be run; else empty.
        std::string problem;
    };

    /// In the order of the list.
    std::vector<Row> rows;
    ListCounts counts;
    /// Each custodian's documents, as if there were no others. So a duplicate counts for all who have it.
    /// The empty name is for documents without a custodian.
    std::map<std::string, ListCounts> by_custodian;
    /// As count_undated_families gives it.
    std::optional<uint64_t> undated_families;
    /// The documents, with their families, that the counts leave out.
    std::map<Fate, uint64_t> left_out;
    ScreenSummary screen;
};

/// `criteria` are the selector's, and have inherited from `history`.
TermReport report_terms(Selector& selector, const Criteria& criteria, const History& history,
                        bool by_custodian);

}  // namespace windrow::review
