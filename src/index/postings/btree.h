#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "base/direct_writer.h"

// Lays down one glass B-tree from sorted keys. Several writers, each with a range of keys, share its file.
namespace windrow::index::glass {

constexpr size_t block_size = 8192;
constexpr size_t block_header_size = 11;
/// Four items must fit a block.
constexpr size_t largest_item = (block_size - block_header_size - 8) / 4;
constexpr unsigned first_piece_flag = 0x2000;
constexpr unsigned last_piece_flag = 0x4000;

/// Hands out `count` consecutive block numbers that no other writer of the table has, leaving no holes.
using ReserveBlocks = std::function<uint64_t(uint64_t count)>;

/// A written block and its first item.
struct BlockLink {
    std::string key;
    uint32_t piece = 0;
    uint32_t block = 0;

    auto members() { return std::tie(key, piece, block); }
};

/// Where an entry lies: in which of its writer's leaves, counted from 0, and at which place there.
struct EntryPlace {
    uint32_t leaf;
    uint32_t place;
};

/// What one writer added to a table.
struct TableShare {
    /// Its blocks of level 1, in key order.
    std::vector<BlockLink> links;
    uint64_t entries = 0;
    uint64_t blocks = 0;
    uint64_t checksum = 0;

    auto members() { return std::tie(links, entries, blocks, checksum); }
};

/// Fills the blocks of one level, and writes them an extent at a time.
class LevelWriter {
  public:
    LevelWriter(const File& file, const ReserveBlocks& reserve, uint8_t level, TableShare& share);

    bool has_room(size_t size) const { return size + 2 <= room_; }

    /// Room for an item in the current block.
    char* place_item(size_t size) {
        room_ -= size + 2;
        starts_[item_count_++] = static_cast<uint16_t>(items_size_);
        return &items_[std::exchange(items_size_, items_size_ + size)];
    }

    void start_block(std::string_view key, uint32_t piece);
    /// For branch levels: adds an item for each link, and takes them away.
    void add_links(std::vector<BlockLink>& links);
    /// Writes all that is left.
    void flush();

    /// The blocks written so far, for the level above to take.
    std::vector<BlockLink>& written() { return written_; }
    /// The numbers of all blocks written so far. They rise.
    const std::vector<uint32_t>& numbers() const { return numbers_; }

    EntryPlace last_place() const {
        return {static_cast<uint32_t>(numbers_.size() + in_extent_.size() - 1),
                static_cast<uint32_t>(item_count_ - 1)};
    }

  private:
    void close_block();
    void write_extent();

    const File& file_;
    const ReserveBlocks& reserve_;
    uint8_t level_;
    TableShare& share_;

    DirectWriter extent_;
    std::vector<BlockLink> in_extent_;
    std::vector<BlockLink> written_;
    std::vector<uint32_t> numbers_;

    /// The current block's items, which move to its end when it is full.
    std::array<char, block_size> items_;
    std::array<uint16_t, block_size / 4> starts_;
    size_t items_size_ = 0;
    size_t item_count_ = 0;
    size_t room_ = 0;
};

/// One writer's range of a table: its leaves and the level above them.
class TableWriter {
  public:
    /// The writer of the lowest range is the first.
    TableWriter(const std::string& path, ReserveBlocks reserve, bool is_first);

    /// Keys must rise, and are 1 to 255 bytes long.
    void add(std::string_view key, std::string_view value);

    /// Of the last entry added, or of its last piece.
    EntryPlace last_place() const { return leaves_.last_place(); }

    /// Writes and syncs the rest.
    TableShare finish();
    /// Once it has finished: the block number of each of its leaves.
    const std::vector<uint32_t>& leaf_blocks() const { return leaves_.numbers(); }

  private:
    void add_piece(std::string_view key, uint32_t piece, bool is_last, std::string_view bytes);

    File file_;
    ReserveBlocks reserve_;
    TableShare share_;
    LevelWriter leaves_;
    LevelWriter branches_;
};

struct Table {
    uint32_t root = 0;
    uint8_t root_level = 0;
    uint64_t entries = 0;
    uint64_t blocks = 0;
    uint64_t checksum = 0;
};

/// Builds the upper levels over the shares of all writers, given in key order, once they have finished.
Table join_shares(const std::string& path, std::vector<TableShare> shares);

}  // namespace windrow::index::glass
