#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "search/match/hits.h"

namespace windrow::search {

/// A value for each row. It takes memory only for the blocks in which some row has been set.
template <class Value>
class RowMap {
  public:
    explicit RowMap(const index::Index& index) {
        for (uint32_t segment = 0; segment < index.segment_count(); ++segment)
            blocks_.emplace_back(index.rows_in(segment) / block_rows + 1);
    }

    /// Zero if it was never set.
    Value get(RowRef row) const {
        const std::vector<Value>& block = blocks_[row.segment][row.row / block_rows];
        return block.empty() ? Value() : block[row.row % block_rows];
    }

    void set(RowRef row, Value value) {
        std::vector<Value>& block = blocks_[row.segment][row.row / block_rows];
        block.resize(block_rows);
        block[row.row % block_rows] = value;
    }

  private:
    static constexpr uint32_t block_rows = 1024;

    std::vector<std::vector<std::vector<Value>>> blocks_;
};

struct FacetValue {
    std::string_view value;
    uint64_t count;
};

/// The values that items have of one facet. Items with the same values share a numbered set, so an item takes
/// four bytes, and counting goes by sets.
class FacetColumn {
  public:
    using Set = uint32_t;

    explicit FacetColumn(const index::Index& index) : sets_of_items_(index) {}

    /// Numbers a set, which is never 0. It is quickest for the same values as last time.
    Set intern(std::span<const std::string> values);
    void put(RowRef item, Set set);
    bool has(RowRef item) const { return sets_of_items_.get(item) != 0; }
    /// How many items have been put.
    uint64_t size() const { return size_; }

    // These two require that all the hits have been put.

    /// Leaves the hits that have any of the values, or all of them.
    void keep(Hits& hits, const std::vector<std::string>& chosen, bool needs_all) const;
    /// In no order. The texts last as long as the column.
    std::vector<FacetValue> count(const Hits& hits) const;

  private:
    using Code = uint32_t;

    std::span<const Code> members(Set set) const {
        return std::span(members_).subspan(set_starts_[set], set_starts_[set + 1] - set_starts_[set]);
    }
    size_t set_count() const { return set_starts_.size() - 1; }

    RowMap<Set> sets_of_items_;
    uint64_t size_ = 0;
    std::unordered_map<std::string, Code> codes_;
    std::vector<std::string_view> values_;
    /// By the bytes of their sorted codes.
    std::unordered_map<std::string, Set> sets_;
    std::vector<Code> members_;
    std::vector<uint64_t> set_starts_ = {0, 0};
    std::vector<std::string> last_values_;
    Set last_set_ = 0;
};

}  // namespace windrow::search
