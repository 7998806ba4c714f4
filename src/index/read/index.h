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

class Tags;

class CollectionPaths;

/// One row of an item whose text is in several.
struct TextPart {
    RowRef row;
    RowRef item;
    /// The item's first row.
    RowRef first;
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
    explicit Index(const Folder& folder) : Index(folder, read_whole_manifest(folder)) {}
    Index(const Folder& folder, const Manifest& manifest);

    /// A path or URL.
    const std::string& folder() const { return folder_.path(); }
    const Folder& storage() const { return folder_; }
    const Schema& schema() const { return schema_; }
    const Places& places() const { return places_; }
    /// Any thread may use the result.
    const CollectionPaths& collection_paths() const;
    /// For the matcher's threads, and for code that checks or changes the stored files.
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
    /// As CatalogReader::heading.
    Item heading(RowRef row) const;
    /// In object storage, these ask at once for all that `item` or `heading` will read.
    void prefetch_item(RowRef row) const;
    void prefetch_heading(RowRef row) const;
    ItemId id(RowRef row) const;
    Status status(RowRef row) const;
    uint32_t words(RowRef row) const;
    bool is_text_chunk(RowRef row) const;
    ItemId family(RowRef row) const;
    analysis::Fingerprint fingerprint(RowRef row) const;
    std::string sketch(RowRef row) const;
    /// As index/read/thumbnails.h describes them.
    std::string thumbnails(RowRef row) const;
    /// A row's part of the catalog, and its number there. Valid until the index is next read.
    std::pair<const CatalogReader&, uint32_t> catalog(RowRef row) const {
        return segment_for(row).catalog(row.row);
    }
    /// Whether the index has more catalogs than it keeps open.
    bool has_many_runs() const { return runs_ > most_open_runs; }

    /// The versions of the readers that a journal entry refers to, or nothing if they are not known.
    std::string_view readers_with_hash(uint32_t hash) const;
    /// From the catalog, without reading the document.
    uint64_t document_size(RowRef row) const;
    /// All of a row's document, or the bytes from `begin` to `end`. Throws if the index stores no text.
    std::string document(RowRef row, uint64_t begin = 0, uint64_t end = UINT64_MAX) const;

    const std::vector<SideColumn>& side_columns() const { return side_columns_; }
    /// Null if the index has no such column.
    const SideColumn* side_column(std::string_view name) const;

    /// The tags and notes as they are now. They change apart from commits, so each call looks for changes.
    std::shared_ptr<const Tags> tags() const;

    /// In row order.
    void for_each_item(const std::function<void(RowRef)>& take) const;
    /// The first item at or after a row, in that order.
    std::optional<RowRef> first_item_from(RowRef row) const;

    using TakeEntry = std::function<void(const std::string& key, RowRef row, const Posting& posting)>;
    /// The entries of the sorted tables in a range, segment by segment.
    void for_each_entry(const KeyRange& range, const TakeEntry& take) const;
    /// In object storage, this finds the start of a range in all segments at once.
    void prefetch_entries(const KeyRange& range) const;
    /// One segment's entries, with those of removed rows. MergedEntries gives all segments' in key order.
    EntryCursor entries(uint32_t segment, const KeyRange& range) const { return {segments_[segment], range}; }

    /// The rows that have a term, in order.
    std::vector<RowRef> rows_with_term(const std::string& term) const;
    /// Whether any row, removed or not, has words or a filter term in a field.
    bool has_terms_in(Field field) const;

    /// The rows of the items with an id, removed ones included, in order.
    std::vector<RowRef> rows_with_id(const ItemId& id) const;
    std::optional<RowRef> find(const ItemId& id) const;
    /// Throws a message for the user if there is no such item.
    RowRef require(const ItemId& id) const;
    /// In the order of their locators.
    std::vector<RowRef> children(const Item& item) const;

    /// Whether a row belongs to an item whose text is in several.
    bool is_in_parts(RowRef row) const;
    /// Null for the row of an item that is whole in it.
    const TextPart* part_at(RowRef row) const;
    /// The item to which a row belongs.
    RowRef item_at(RowRef row) const;
    /// The rows of an item's text, in order.
    std::vector<RowRef> rows_of(RowRef item) const;

  private:
    static constexpr size_t most_open_runs = 1024;

    const Segment& segment_for(RowRef row) const;
    void load_parts(const KeyRange& items) const;

    Folder folder_;
    Schema schema_;
    Places places_;
    std::vector<Segment> segments_;
    std::vector<SideColumn> side_columns_;
    uint64_t live_rows_ = 0;
    uint64_t live_words_ = 0;
    size_t runs_ = 0;
    std::map<uint32_t, std::string> readers_;

    mutable uint32_t last_segment_ = 0;
    mutable std::shared_ptr<const CollectionPaths> collection_paths_;
    mutable std::shared_ptr<const Tags> tags_;
    mutable std::map<Field, bool> fields_with_terms_;
    /// Of the items in parts that have been asked for.
    mutable std::map<RowRef, TextPart> parts_;
    mutable std::map<RowRef, std::vector<RowRef>> rows_of_items_;
};

}  // namespace windrow::index
