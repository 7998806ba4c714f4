#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/file.h"

// Lays down one glass B-tree from sorted keys. Several writers, each with a range of keys, share its file.
namespace windrow::glass {

constexpr size_t block_size = 8192;

/// Hands out `count` consecutive block numbers that no other writer of the table has, leaving no holes.
using ReserveBlocks = std::function<uint64_t(uint64_t count)>;

/// A written block and its first item.
struct BlockLink {
    std::string key;
    uint32_t piece = 0;
    uint32_t block = 0;

    auto members() { return std::tie(key, piece, block); }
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

    /// Room for an item, in the current block or a new one.
    char* place_item(size_t size, std::string_view key, uint32_t piece) {
        if (directory_end_ + 2 + size > items_start_) [[unlikely]] {
            start_block(key, piece);
        }
        items_start_ -= size;
        block_[directory_end_] = static_cast<char>(items_start_ >> 8);
        block_[directory_end_ + 1] = static_cast<char>(items_start_);
        directory_end_ += 2;
        return block_ + items_start_;
    }

    /// For branch levels: adds an item for each link, and takes them away.
    void add_links(std::vector<BlockLink>& links);
    /// Writes all that is left.
    void flush();

    /// The blocks written so far, for the level above to take.
    std::vector<BlockLink>& written() { return written_; }

  private:
    void start_block(std::string_view key, uint32_t piece);
    void close_block();

    const File& file_;
    const ReserveBlocks& reserve_;
    uint8_t level_;
    TableShare& share_;

    std::string extent_;
    std::vector<BlockLink> in_extent_;
    std::vector<BlockLink> written_;
    char* block_ = nullptr;
    size_t directory_end_ = 0;
    size_t items_start_ = 0;
};

/// One writer's range of a table: its leaves and the level above them.
class TableWriter {
  public:
    /// The writer of the lowest range is the first.
    TableWriter(const std::string& path, ReserveBlocks reserve, bool is_first);

    /// Keys must rise, and are 1 to 255 bytes long.
    void add(std::string_view key, std::string_view value);
    /// Writes and syncs the rest.
    TableShare finish();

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

}  // namespace windrow::glass
