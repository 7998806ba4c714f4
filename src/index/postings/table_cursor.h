#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/byte_source.h"

// Reads a B-tree that TableWriter laid down. What does not fit the format is a DamageError.
namespace windrow::index::glass {

struct MappedTable {
    MappedTable(const std::string& its_path, uint64_t its_root) : source(its_path), root(its_root) {}

    [[noreturn]] void fail() const;

    ByteSource source;
    uint64_t root;
};

class TableCursor {
  public:
    explicit TableCursor(const MappedTable& table) : table_(&table) {}

    /// Moves to the last entry at or before `key`. This is quickest for a key a little after the last.
    void seek(std::string_view key);
    /// Moves to the next entry, if there is one.
    bool next();

    std::string_view key() const { return item_.key; }
    /// A long value is joined in `buffer`, which moves the cursor to its end.
    std::string_view value(std::string& buffer);
    const MappedTable& table() const { return *table_; }

  private:
    static constexpr size_t most_levels = 10;

    struct Item {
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

    struct Step {
        const char* block = nullptr;
        size_t items = 0;
        size_t place = 0;
    };

    /// Returns the block's level, which must be `level` unless it is the root.
    size_t enter(uint64_t block, size_t level);
    Item item_at(size_t level, size_t place) const;
    /// Moves on within a block to the last item at or before `key`.
    void search(size_t level, std::string_view key);
    bool next_piece();

    const MappedTable* table_;
    /// From the leaf up.
    std::array<Step, most_levels> path_{};
    size_t root_level_ = 0;
    Item item_{};
};

}  // namespace windrow::index::glass
