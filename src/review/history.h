#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "cull/copies.h"

namespace windrow {

/// A family that an export has delivered.
struct HeldFamily {
    ItemId id;
    /// Of the head's bytes.
    Hash<16> version;
    /// Shared with its copies; none if it never folds.
    Hash<16> key;
    /// The members that have bytes. A password can make them more.
    uint64_t natives = 0;

    auto operator<=>(const HeldFamily&) const = default;
    auto members() { return std::tie(id, version, key, natives); }
};

/// The head is the first member.
HeldFamily describe_family(const Index& index, const Copies& copies, std::span<const RowRef> members);

/// What a delivery leaves for the next: its numbering, and the families of it and all that it came after.
class History {
  public:
    /// Joins the records of earlier exports. A folder that holds no whole one is an Error.
    explicit History(const std::vector<std::string>& folders);

    bool empty() const { return families_.empty(); }
    /// Whether it went out with at least as many natives. With `or_a_copy`, a copy counts for it.
    bool holds(const HeldFamily& family, bool or_a_copy) const;
    /// Writes the record of a delivery that adds these families.
    void write(const std::string& folder, std::vector<HeldFamily> added) const;

    /// The first number from which on no earlier export has used this prefix.
    uint64_t first_free(const std::string& its_prefix) const;

    std::string prefix = "WR-";
    uint64_t digits = 9;
    uint64_t next_number = 1;

  private:
    void read(const std::string& folder);

    std::vector<HeldFamily> families_;
    /// With their natives.
    std::vector<std::pair<Hash<16>, uint64_t>> keys_;
    std::map<std::string, uint64_t> next_numbers_;
};

}  // namespace windrow
