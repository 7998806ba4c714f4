#pragma once

#include <string>
#include <tuple>
#include <vector>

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
    /// The custodians whose copies are kept before others', best first. Any later job may change it.
    std::vector<std::string> priority = {};

    auto members() { return std::tie(scope, bcc, date, near_duplicates, similarity, entities, priority); }
};

}  // namespace windrow::inline model
