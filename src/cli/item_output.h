#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "store/index.h"

namespace windrow {

/// The source, and the way down from it.
std::string location_of(const Item& item);

/// Gives an item's text in pieces: its headings, one a line with their names, and its body.
void for_each_text_piece(const Index& index, RowRef item, const std::function<void(std::string_view)>& take);

/// What `search` adds to an item.
struct Ranking {
    double score;
    std::string_view snippet;
};

/// Prints the chosen keys of items.
class ItemPrinter {
  public:
    /// `keys` is a list with commas, or nothing for the usual ones. Throws UsageError.
    ItemPrinter(const std::optional<std::string>& keys, bool with_ranking);

    bool wants(std::string_view key) const;

    void print_json(const Index& index, RowRef item, const Ranking& ranking = {});
    /// The values on one line, with tabs between.
    void print_row(const Index& index, RowRef item, const Ranking& ranking = {}) const;
    /// A line for each value, with its name.
    void print_list(const Index& index, RowRef item) const;

  private:
    std::vector<std::string> keys_;
    JsonWriter json_;
};

}  // namespace windrow
