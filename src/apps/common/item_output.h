#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "index/read/index.h"
#include "index/read/whole_text.h"

namespace windrow::apps {

/// What `search` adds to an item.
struct Ranking {
    double score;
    std::string_view snippet;
};

class ItemCaches;

/// Prints the chosen keys of items, all of one index.
class ItemPrinter {
  public:
    /// `keys` is a list with commas, or nothing for the usual ones. Throws UsageError.
    ItemPrinter(const index::Index& index, const std::optional<std::string>& keys, bool with_ranking);

    bool wants(std::string_view key) const;

    /// The keys and values, into an object that the caller has begun.
    void write_members(JsonWriter& json, const index::Index& index, RowRef item,
                       const Ranking& ranking = {}) const;

    void print_json(const index::Index& index, RowRef item, const Ranking& ranking = {});
    /// The values as text, in the order of the keys. Their control characters are not escaped.
    std::vector<std::string> cells(const index::Index& index, RowRef item) const;
    /// The values on one line, with tabs between.
    void print_row(const index::Index& index, RowRef item, const Ranking& ranking = {}) const;
    /// A line for each value, with its name.
    void print_list(const index::Index& index, RowRef item) const;

  private:
    ItemCaches& caches(const index::Index& index) const;

    std::vector<std::string> keys_;
    mutable std::shared_ptr<ItemCaches> caches_;
    JsonWriter json_;
};

}  // namespace windrow::apps
