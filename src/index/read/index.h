#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "index/format/side_column.h"
#include "index/read/presence.h"
#include "index/read/segment.h"
#include "model/item.h"
#include "model/row_ref.h"

namespace windrow::index {

class SegmentPostings;

/// One row of an item whose text is in several.
struct TextPart {
    RowRef row;
    RowRef item;
    /// Added to the row's positions, it gives those in the whole text.
    uint64_t position_base = 0;
    /// Of the whole item.
    uint64_t item_words = 0;
};

/// One commit of an index. Its look-ups leave out removed rows, unless their comments say otherwise.
/// It caches, so only one thread at a time may use it.
class Index {
  public:
    /// The index as its last commit left it.
    explicit Index(const std::string& folder) : Index(folder, read_whole_manifest(folder)) {}
    Index(const std::string& folder, const Manifest& manifest);

    const std::string& folder() const { return folder_; }
    const Schema& schema() const { return schema_; }
    /// Only for code in index/ that checks or changes the stored files.
    const std::vector<Segment>& segments() const { return segments_; }
    uint32_t segment_count() const { return static_cast<uint32_t>(segments_.size()); }
    /// Removed rows count too.
    uint32_t rows_in(uint32_t segment) const { return segments_[segment].rows(); }
    const RowSet& removed_in(uint32_t segment) const { return segments_[segment].removed(); }
    bool is_removed(RowRef row) const { return segments_[row.segment].removed().contains(row.row); }
    uint64_t live_rows() const { return live_rows_; }
    uint64_t live_items() const;
    uint64_t live_words() const { return live_words_; }

    Item item(RowRef row) const;
    ItemId id(RowRef row) const;
    Status status(RowRef row) const;
    uint32_t words(RowRef row) const;
    bool is_text_chunk(RowRef row) const;
    ItemId family(RowRef row) const;
    analysis::Fingerprint fingerprint(RowRef row) const;
    /// Valid until the index is next read.
    std::string_view sketch(RowRef row) const;
    /// From the catalog, without reading the document.
    uint64_t document_size(RowRef row) const;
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
    /// One segment's entries, with those of removed rows. MergedEntries gives all segments' in key order.
    EntryCursor entries(uint32_t segment, const KeyRange& range) const { return {segments_[segment], range}; }

    /// Its cursors also give removed rows.
    std::unique_ptr<SegmentPostings> open_postings(uint32_t segment) const;
    /// The rows that have a term, in order.
    std::vector<RowRef> rows_with_term(const std::string& term) const;
    /// A segment's rows whose value of a date or number field lies from `low` to `high`, in order.
    std::vector<RowRef> rows_with_value(uint32_t segment, Field field, double low, double high) const;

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
