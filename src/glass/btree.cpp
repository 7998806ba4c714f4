#include "glass/btree.h"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/checksum.h"
#include "base/error.h"

namespace windrow::glass {
namespace {

constexpr size_t blocks_in_extent = 256;
constexpr size_t block_header_size = 11;
/// Four items must fit a block.
constexpr size_t largest_item = (block_size - block_header_size - 8) / 4;
constexpr unsigned first_piece_flag = 0x2000;
constexpr unsigned last_piece_flag = 0x4000;

char* write_big_endian(char* out, uint64_t value, unsigned size) {
    while (size-- > 0) *out++ = static_cast<char>(value >> (8 * size));
    return out;
}

char* write_key(char* out, std::string_view key) {
    *out++ = static_cast<char>(key.size());
    return std::copy(key.begin(), key.end(), out);
}

size_t leaf_header_size(std::string_view key, uint32_t piece) {
    return 3 + key.size() + (piece == 1 ? 0 : 2);
}

}  // namespace

LevelWriter::LevelWriter(const File& file, const ReserveBlocks& reserve, uint8_t level, TableShare& share)
    : file_(file), reserve_(reserve), level_(level), share_(share) {
    extent_.reserve(blocks_in_extent * block_size);
}

void LevelWriter::add_links(std::vector<BlockLink>& links) {
    for (const BlockLink& link : links) {
        const auto item_size = [](std::string_view key) { return 4 + 1 + key.size() + 2; };
        const bool opens_block = directory_end_ + 2 + item_size(link.key) > items_start_;
        if (opens_block) start_block(link.key, link.piece);
        // A branch's first key is implied: the level above holds it.
        const std::string_view key = opens_block ? std::string_view() : link.key;
        char* out = write_big_endian(place_item(item_size(key), {}, 0), link.block, 4);
        write_big_endian(write_key(out, key), opens_block ? 0 : link.piece, 2);
    }
    links.clear();
}

void LevelWriter::start_block(std::string_view key, uint32_t piece) {
    close_block();
    if (in_extent_.size() == blocks_in_extent) flush();
    const size_t start = in_extent_.size() * block_size;
    if (extent_.size() == start) extent_.resize(start + block_size);
    in_extent_.push_back({std::string(key), piece});
    block_ = &extent_[start];
    directory_end_ = block_header_size;
    items_start_ = block_size;
}

void LevelWriter::close_block() {
    if (block_ == nullptr) return;
    constexpr uint32_t revision = 1;
    const size_t gap = items_start_ - directory_end_;
    char* out = write_big_endian(write_big_endian(block_, revision, 4), level_, 1);
    write_big_endian(write_big_endian(write_big_endian(out, gap, 2), gap, 2), directory_end_, 2);
    std::memset(block_ + directory_end_, 0, gap);
    block_ = nullptr;
    directory_end_ = items_start_ = 0;
}

void LevelWriter::flush() {
    close_block();
    if (in_extent_.empty()) return;
    uint64_t block = reserve_(in_extent_.size());
    if (block + in_extent_.size() >= UINT32_MAX) throw Error(file_.path() + " is too large for Xapian");

    const std::string_view bytes(extent_.data(), in_extent_.size() * block_size);
    file_.write_through(block * block_size, bytes);
    share_.checksum += checksum_pages(bytes, block * block_size);
    share_.blocks += in_extent_.size();
    for (BlockLink& link : in_extent_) {
        link.block = static_cast<uint32_t>(block++);
        written_.push_back(std::move(link));
    }
    in_extent_.clear();
}

TableWriter::TableWriter(const std::string& path, ReserveBlocks reserve, bool is_first)
    : file_(File::open(path, O_WRONLY | O_CREAT)),
      reserve_(std::move(reserve)),
      leaves_(file_, reserve_, 0, share_),
      branches_(file_, reserve_, 1, share_) {
    // Every table opens with an empty item, which is not an entry.
    if (is_first) add_piece({}, 1, true, {});
}

void TableWriter::add(std::string_view key, std::string_view value) {
    uint32_t piece = 1;
    for (size_t room = 0; value.size() > (room = largest_item - leaf_header_size(key, piece)); ++piece) {
        if (piece == UINT16_MAX) throw Error("a value in " + file_.path() + " is too long for Xapian");
        add_piece(key, piece, false, value.substr(0, room));
        value.remove_prefix(room);
    }
    add_piece(key, piece, true, value);
    ++share_.entries;
    if (!leaves_.written().empty()) [[unlikely]] {
        branches_.add_links(leaves_.written());
    }
}

inline void TableWriter::add_piece(std::string_view key, uint32_t piece, bool is_last,
                                   std::string_view bytes) {
    const size_t size = leaf_header_size(key, piece) + bytes.size();
    const size_t flags = (piece == 1 ? first_piece_flag : 0) | (is_last ? last_piece_flag : 0);
    char* out = write_key(write_big_endian(leaves_.place_item(size, key, piece), (size - 3) | flags, 2), key);
    if (piece > 1) out = write_big_endian(out, piece, 2);
    std::copy(bytes.begin(), bytes.end(), out);
}

TableShare TableWriter::finish() {
    leaves_.flush();
    branches_.add_links(leaves_.written());
    branches_.flush();
    file_.sync();
    share_.links = std::move(branches_.written());
    return std::move(share_);
}

Table join_shares(const std::string& path, std::vector<TableShare> shares) {
    TableShare all;
    for (TableShare& share : shares) {
        std::move(share.links.begin(), share.links.end(), std::back_inserter(all.links));
        all.entries += share.entries;
        all.blocks += share.blocks;
        all.checksum += share.checksum;
    }

    const File file = File::open(path, O_WRONLY);
    const ReserveBlocks reserve = [&](uint64_t) { return all.blocks; };
    uint8_t level = 1;
    while (all.links.size() > 1) {
        LevelWriter writer(file, reserve, ++level, all);
        writer.add_links(all.links);
        writer.flush();
        all.links = std::move(writer.written());
    }
    file.sync();
    return {all.links.at(0).block, level, all.entries, all.blocks, all.checksum};
}

}  // namespace windrow::glass
