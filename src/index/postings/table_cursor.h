#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/byte_source.h"

// Reads a B-tree that TableWriter laid down. What does not fit the format is a DamageError.
namespace windrow::index::glass {

struct StoredTable {
    StoredTable(FileRef file, uint64_t its_root) : source(std::move(file)), root(its_root) {}

    [[noreturn]] void fail() const;

    ByteSource source;
    uint64_t root;
};

/// An entry of a leaf, or a piece of a long one, or a branch's link. It points into its block.
struct BlockItem {
    std::string_view key;
    bool is_first_piece = true;
    bool is_last_piece = true;
    std::string_view bytes = {};
    /// In a branch.
    uint64_t child = 0;

    bool is_at_or_before(std::string_view other) const {
        const int order = key.compare(other);
        return order < 0 || (order == 0 && is_first_piece);
    }
};

/// A block, and a place among its items.
class BlockCursor {
  public:
    static constexpr size_t most_levels = 10;

    BlockCursor() = default;
    BlockCursor(const StoredTable& table, uint64_t number);

    bool is_open() const { return items_ > 0; }
    const StoredTable& table() const { return *table_; }
    uint32_t number() const { return number_; }
    size_t level() const { return level_; }
    size_t place() const { return place_; }

    BlockItem item() const { return item_at(place_); }
    BlockItem last_item() const { return item_at(items_ - 1); }
    /// Moves to the next item, if the block has one.
    bool next() { return place_ + 1 < items_ && ++place_ > 0; }
    bool is_at_last() const { return place_ + 1 >= items_; }
    /// The block to which a branch's item links.
    BlockCursor child() const;
    /// Moves on to the last item at or before `key`.
    void search(std::string_view key) { search_among(key, items_ - place_); }
    /// The same, but quicker if that item is one of the next few.
    void search_nearby(std::string_view key);

  private:
    BlockItem item_at(size_t place) const;
    /// Among so many items from the current one on.
    void search_among(std::string_view key, size_t count);

    const StoredTable* table_ = nullptr;
    Bytes bytes_;
    uint32_t number_ = 0;
    uint16_t items_ = 0;
    uint16_t place_ = 0;
    uint8_t level_ = 0;
};

class TableCursor {
  public:
    explicit TableCursor(const StoredTable& table) : table_(&table) {}

    /// Moves to the last entry at or before `key`. This is quickest for a key a little after the last.
    void seek(std::string_view key);
    /// Moves to the next entry, if there is one.
    bool next();

    std::string_view key() const { return item_.key; }
    /// A long value is joined in `buffer`, which moves the cursor to its end.
    std::string_view value(std::string& buffer);
    const BlockCursor& leaf() const { return path_[0]; }
    /// The block above the leaf. It is not open if the leaf is the root.
    const BlockCursor& branch() const { return path_[1]; }

  private:
    bool next_piece();

    const StoredTable* table_;
    /// From the leaf up.
    std::array<BlockCursor, BlockCursor::most_levels> path_{};
    size_t root_level_ = 0;
    BlockItem item_{};
};

}  // namespace windrow::index::glass
