#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "index/format/side_column.h"
#include "index/read/presence.h"
#include "index/read/segment.h"
#include "model/item.h"
#include "model/row_ref.h"

namespace windrow::index {

/// One row of an item whose text is in several.
struct TextPart {
    RowRef row;
    RowRef item;
    /// Added to the row's positions, it gives those in the whole text.
    uint64_t position_base = 0;
    /// Of the whole item.
    uint64_t item_words = 0;
};

/// The one layer that knows segments and removed rows: nothing read through it is removed.
/// It caches, so it belongs to one thread.
class Index {
  public:
    /// The index as its last commit left it.
    explicit Index(const std::string& folder) : Index(folder, read_whole_manifest(folder)) {}
    Index(const std::string& folder, const Manifest& manifest);

    const std::string& folder() const { return folder_; }
    const Schema& schema() const { return schema_; }
    const std::vector<Segment>& segments() const { return segments_; }
    bool is_removed(RowRef row) const { return segments_[row.segment].removed().contains(row.row); }
    uint64_t live_rows() const { return live_rows_; }
    uint64_t live_items() const;
    uint64_t live_words() const { return live_words_; }

    Item item(RowRef row) const;
    ItemId id(RowRef row) const;
    Status status(RowRef row) const;
    uint32_t words(RowRef row) const;
    bool is_text_chunk(RowRef row) const;
    /// All of a row's document, or the bytes from `begin` to `end`. Throws if the index stores no text.
    std::string document(RowRef row, uint64_t begin = 0, uint64_t end = UINT64_MAX) const;

    const std::vector<SideColumn>& side_columns() const { return side_columns_; }
    /// Null if the index has no such column.
    const SideColumn* side_column(std::string_view name) const;

    /// In row order.
    void for_each_item(const std::function<void(RowRef)>& take) const;

    using TakeEntry = std::function<void(const std::string& key, RowRef row, const Posting& posting)>;
    /// The entries of the sorted tables in a range, segment by segment.
    void for_each_entry(const KeyRange& range, const TakeEntry& take) const;

    std::optional<RowRef> find(const ItemId& id) const;
    /// Throws a message for the user if there is no such item.
    RowRef require(const ItemId& id) const;
    /// In the order of their locators.
    std::vector<RowRef> children(const Item& item) const;

    /// All rows of items that are in parts, in row order.
    const std::vector<TextPart>& parts() const;
    /// Null for the row of an item that is whole in it.
    const TextPart* part_at(RowRef row) const;
    /// The item to which a row belongs.
    RowRef item_at(RowRef row) const;
    /// The rows of an item's text, in order.
    std::vector<RowRef> rows_of(RowRef item) const;

  private:
    const Segment& segment_for(RowRef row) const;
    void load_parts() const;

    std::string folder_;
    Schema schema_;
    std::vector<Segment> segments_;
    std::vector<SideColumn> side_columns_;
    uint64_t live_rows_ = 0;
    uint64_t live_words_ = 0;

    mutable uint32_t last_segment_ = 0;
    mutable std::optional<std::vector<TextPart>> parts_;
    mutable std::map<RowRef, std::vector<RowRef>> rows_of_items_;
};

}  // namespace windrow::index
