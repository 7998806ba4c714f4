#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "index/read/index.h"
#include "index/read/produced_volumes.h"
#include "search/syntax/search_fields.h"

// An item has Bates numbers if it came in a received production, or if an export of the index has produced
// it.
namespace windrow::search {

/// For many look-ups of single numbers or items.
class BatesNumbers {
  public:
    /// The index must outlive this object.
    explicit BatesNumbers(const index::Index& index);

    /// The items that have a page with just this number, in order.
    std::vector<RowRef> find(std::string_view number) const;
    /// The number of the item's first page in each production, oldest first.
    std::vector<std::string> of(const Item& item);

  private:
    struct Volume {
        index::BatesSeries series;
        /// In the order of their numbers.
        std::vector<index::ProducedDocument> documents;
    };

    struct Mention {
        ItemId id;
        size_t volume;
        uint64_t number;

        auto operator<=>(const Mention&) const = default;
    };

    const index::Index& index_;
    std::vector<Volume> volumes_;
    /// Sorted. Nothing until `of` needs it.
    std::optional<std::vector<Mention>> by_id_;
};

/// For `bates:`, which takes a number, a pattern with * and ?, or a range such as ABC0010..ABC0020. It finds
/// the documents that have a page with such a number. Throws UsageError.
RowFinder read_bates_field(std::string_view value, const Schema& schema);

/// A sentence if items that were produced under `bates:value` have changed or gone since. Otherwise empty.
std::string describe_doubtful_numbers(const index::Index& index, std::string_view value);

}  // namespace windrow::search
