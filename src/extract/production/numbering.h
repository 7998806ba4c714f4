#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "extract/production/findings.h"

namespace windrow::extract {

/// No real document has more.
constexpr uint64_t most_pages_in_document = 100'000;

/// How many numbers run from one to the other. 0 unless both are of one series, in order, and near enough.
uint32_t count_numbers(std::string_view first, std::string_view last, uint64_t most = most_pages_in_document);

/// The numbers that a load file's rows take up.
class Numbering {
  public:
    struct Row {
        std::string_view first;
        /// These may be empty or 0.
        std::string_view last;
        uint64_t pages = 0;
        std::string_view last_of_family;
    };

    /// Rows are numbered from 0, as they come.
    void add(const Row& row);
    /// Call it after the last add, and before the rest.
    void sort();

    /// Whether both are of one series, and the first has the lower number.
    bool precedes(uint32_t row, uint32_t other) const;
    /// Gives each row that lies within the range of an earlier row's family.
    void for_each_in_family_range(const std::function<void(uint32_t row, uint32_t earlier)>& take) const;
    void report(Findings& findings) const;

  private:
    static constexpr uint16_t no_series = UINT16_MAX;

    struct Range {
        uint64_t first = 0;
        uint32_t count = 1;
        uint32_t count_in_family = 0;
        uint16_t series = no_series;
        /// The count is of its pages, which may have had no numbers of their own.
        bool may_be_one = false;
    };

    std::deque<Range> ranges_;
    /// The rows that have a series, in the order of their numbers.
    std::vector<uint32_t> order_;
    std::unordered_map<std::string, uint16_t> series_;
    /// One number of each series.
    std::vector<std::string> examples_;
};

}  // namespace windrow::extract
