#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"
#include "search/facet_column.h"
#include "search/match/match_options.h"

namespace windrow::search {

class Folding;

/// What hits can be counted and filtered by.
struct Facet {
    std::string name;
    /// Whether it is one of `facet_fields`. Else it is one of `built_in_facets`.
    bool is_field = false;

    auto operator<=>(const Facet&) const = default;

    /// Whether choosing more values narrows a search. For other facets, that widens it.
    bool needs_every_choice() const { return !is_field && name == "correspondent"; }
};

/// An item's values of `folder` are the folder of its family's head, and all folders above that.
constexpr std::array<std::string_view, 6> built_in_facets = {"custodian", "type",          "status",
                                                             "reason",    "correspondent", "folder"};

/// The language, the fields of side columns and those of the job, except for dates.
std::vector<std::string> facet_fields(const Schema& schema);

/// The collection path of the folder that holds the item, with plain slashes also after an archive's name.
std::string plain_folder_of(const index::Index& index, const Item& item);

enum class DateOf : uint8_t { item, family };

/// As queries name them.
constexpr std::array<std::string_view, 2> date_names = {"date", "familydate"};

struct Filters {
    /// No list is empty.
    std::map<Facet, std::vector<std::string>> chosen;
    /// A period of nothing chooses the undated items.
    std::map<DateOf, std::optional<Period>> dates;

    bool empty() const { return chosen.empty() && dates.empty(); }
};

/// The dates and facet values of the items of one state of an index. They are read when an item is first a
/// hit, and then kept in about 40 bytes. All threads share one table; each brings its own Index.
class FacetTable {
  public:
    explicit FacetTable(const index::Index& index);

    Hits filter(const index::Index& index, const Check& check, Hits hits, const Filters& filters);
    /// As FacetColumn::count.
    std::vector<FacetValue> count(const index::Index& index, const Check& check, const Hits& hits,
                                  const Facet& facet);
    void for_each_date(const index::Index& index, const Check& check, const Hits& hits, DateOf owner,
                       const std::function<void(std::optional<int64_t>)>& take);

    /// Finds the duplicates among all items, which `all` must be. `folding_of` then reads nothing.
    void find_all_copies(const index::Index& index, const Check& check, const Hits& all);
    Folding folding_of(const index::Index& index, const Check& check, const Hits& hits);

  private:
    using Reading = std::shared_lock<std::shared_mutex>;

    /// The columns that are read together, and the date that comes with them.
    struct Group {
        Group(const index::Index& index, size_t column_count)
            : columns(column_count, FacetColumn(index)), dates(index) {}

        bool has(RowRef item) const { return columns.back().has(item); }

        std::shared_mutex mutex;
        std::vector<FacetColumn> columns;
        RowMap<int64_t> dates;
    };

    // Each of these returns when the group has all the hits, with a lock under which to read it.
    Reading load_own(const index::Index& index, const Check& check, const Hits& hits);
    Reading load_families(const index::Index& index, const Check& check, const Hits& hits);
    Reading load_field(const index::Index& index, const Check& check, const Hits& hits,
                       const std::string& name, Group& group);
    std::pair<Reading, const FacetColumn&> load(const index::Index& index, const Check& check,
                                                const Hits& hits, const Facet& facet);

    std::vector<RowRef> find_missing(Group& group, const Hits& hits) const;
    /// Calls `add` with the place of each item that the group still lacks.
    static Reading add_each(Group& group, const Check& check, std::span<const RowRef> items,
                            const std::function<void(size_t)>& add);

    uint64_t item_count_;
    Group own_;
    Group families_;
    std::mutex fields_mutex_;
    std::map<std::string, Group> fields_;
    std::mutex copies_mutex_;
    std::shared_ptr<const Folding> all_copies_;
};

}  // namespace windrow::search
