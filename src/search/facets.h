#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/time.h"
#include "search/match/hits.h"
#include "search/match/match_options.h"

namespace windrow::search {

enum class Facet : uint8_t { custodian, type, status, correspondent };

constexpr std::array<std::string_view, 4> facet_names = {"custodian", "type", "status", "correspondent"};

/// An item has one value of each other facet, so choosing more of those widens a search.
constexpr bool needs_every_choice(Facet facet) {
    return facet == Facet::correspondent;
}

struct Filters {
    /// The values chosen of each facet.
    std::array<std::vector<std::string>, facet_names.size()> chosen;
    std::optional<Period> dates;
    bool undated = false;

    std::vector<std::string>& of(Facet facet) { return chosen[static_cast<size_t>(facet)]; }
    bool empty() const;
};

struct FacetValue {
    std::string value;
    uint64_t count;
};

struct FacetCounts {
    uint64_t distinct = 0;
    /// The commonest first.
    std::vector<FacetValue> values;
};

/// The date and facet values of the items of one state of an index. Each is read from the catalog when it
/// is first a hit, and then kept in about 40 bytes. All threads share one table; each brings its own Index.
class FacetTable {
  public:
    explicit FacetTable(const index::Index& index);

    Hits filter(const index::Index& index, const Check& check, Hits hits, const Filters& filters);
    FacetCounts count(const index::Index& index, const Check& check, const Hits& hits, Facet facet,
                      size_t limit);
    void for_each_date(const index::Index& index, const Check& check, const Hits& hits,
                       const std::function<void(std::optional<int64_t>)>& take);

  private:
    /// The number of a value in its facet's dictionary.
    using Code = uint32_t;
    static constexpr int64_t no_date = INT64_MIN;
    static constexpr uint32_t block_rows = 1024;

    struct Entry {
        int64_t date;
        /// Its codes are a run of `codes_`, in the order of the facets. There are none until it is read.
        uint64_t first_code : 40;
        uint64_t code_count : 24;
    };

    /// Returns when all the hits have their entries, with a lock under which to read them.
    std::shared_lock<std::shared_mutex> load(const index::Index& index, const Check& check, const Hits& hits);
    bool is_loaded(RowRef row) const;
    void add(const index::Index& index, RowRef row);
    const Entry& entry(RowRef row) const {
        return blocks_[row.segment][row.row / block_rows][row.row % block_rows];
    }
    std::span<const Code> codes(RowRef row, Facet facet) const;

    std::shared_mutex mutex_;
    /// By segment.
    std::vector<std::vector<std::vector<Entry>>> blocks_;
    std::vector<Code> codes_;

    struct Dictionary {
        std::unordered_map<std::string, Code> codes;
        std::vector<const std::string*> values;
    };
    std::array<Dictionary, facet_names.size()> dictionaries_;
};

}  // namespace windrow::search
