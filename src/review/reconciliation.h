#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "review/selection.h"

namespace windrow::review {

/// Where the items went: they equal containers + known + duplicates + inline_pictures + to_review.
struct Account {
    /// Top-level ones.
    uint64_t files = 0;
    uint64_t items = 0;
    uint64_t containers = 0;
    uint64_t known = 0;
    uint64_t duplicates = 0;
    /// Those that are left inside the documents to review.
    uint64_t inline_pictures = 0;
    /// What an export of everything writes.
    uint64_t to_review = 0;
    /// Among all the items, wherever they went.
    uint64_t in_trouble = 0;

    void add(const Item& item, Fate fate);
};

struct Reconciliation {
    /// The empty name is for items without one.
    std::map<std::string, Account> by_custodian;
    Account total;
};

/// Accounts for all items, or for the families of those in `scope`, and shows each to `also`.
/// Of the criteria, only the choices about duplicates and inline pictures count.
Reconciliation reconcile(const index::Index& index, const Criteria& criteria,
                         const std::optional<search::Hits>& scope,
                         const std::function<void(const Item&)>& also);

}  // namespace windrow::review
