#pragma once

#include <string>
#include <tuple>

namespace windrow::inline model {

/// What an index counts as a copy, and what more it finds. config/defaults.toml explains each.
struct CullRules {
    /// "global" or "custodian".
    std::string scope = "global";
    bool bcc = true;
    bool date = true;
    bool near_duplicates = false;
    /// The least share of shingles that near copies have in common, in percent.
    std::string similarity = "70";
    bool entities = false;

    auto members() { return std::tie(scope, bcc, date, near_duplicates, similarity, entities); }
};

}  // namespace windrow::inline model
