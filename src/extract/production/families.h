#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "extract/production/numbering.h"

namespace windrow::extract {

/// Works out each row's parent from whatever the rows of a load file say of their families. The rows may come
/// in any order. It keeps only hashes of their numbers.
class RowFamilies {
  public:
    /// Any of these may be empty.
    struct Row {
        std::string_view number;
        /// Other rows may name it by this too.
        std::string_view control_number;
        std::string_view parent;
        /// What all members of its family share.
        std::string_view group;
        std::vector<std::string_view> attachments;
    };

    /// Rows are numbered from 0, as they come.
    void add(const Row& row);
    /// Call it after the last add, and before the rest. With `groups_are_ranges`, a group is the lowest
    /// number of a family, or of its attachments. A link that closes a loop, or lies too deep, is cut.
    void resolve(const Numbering& numbering, bool groups_are_ranges, uint64_t most_depth);

    uint32_t rows() const { return static_cast<uint32_t>(keys_.size()); }
    /// The first row with that number or control number.
    std::optional<uint32_t> find(std::string_view number) const;
    /// Unique, and the same in a corrected load file unless the row's number is missing or repeated.
    uint64_t key_of(uint32_t row) const { return keys_[row]; }
    std::optional<uint32_t> parent_of(uint32_t row) const;
    uint32_t head_of(uint32_t row) const;
    uint32_t attachments_of(uint32_t row) const { return attachments_[row]; }
    bool was_cut_off(uint32_t row) const { return was_cut_off_[row]; }

  private:
    static constexpr uint32_t none = UINT32_MAX;
    /// The key of a number or group, and a row.
    using Mentions = std::deque<std::pair<uint64_t, uint32_t>>;

    uint32_t row_named(uint64_t key) const;
    void join_listed_attachments();
    void cut_loops(uint64_t most_depth);
    void join_groups(const Numbering& numbering, bool groups_are_ranges);
    void join(uint32_t row, uint32_t relative);

    std::deque<uint64_t> keys_;
    Mentions numbers_;
    Mentions control_numbers_;
    Mentions named_parents_;
    Mentions named_attachments_;
    Mentions groups_;
    std::vector<bool> has_group_;
    std::vector<uint32_t> parents_;
    std::vector<uint32_t> attachments_;
    std::vector<bool> was_cut_off_;
};

}  // namespace windrow::extract
