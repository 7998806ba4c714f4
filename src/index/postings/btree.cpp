#include "index/postings/btree.h"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/checksum.h"
#include "base/error.h"
#include "base/simd.h"

namespace windrow::index::glass {
namespace {

constexpr size_t blocks_in_extent = 256;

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
    : file_(file),
      reserve_(reserve),
      level_(level),
      share_(share),
      extent_(file, blocks_in_extent * block_size) {}

void LevelWriter::add_links(std::vector<BlockLink>& links) {
    for (const BlockLink& link : links) {
        const auto item_size = [](std::string_view key) { return 4 + 1 + key.size() + 2; };
        const bool opens_block = !has_room(item_size(link.key));
        if (opens_block) start_block(link.key, link.piece);
        // A branch's first key is implied: the level above holds it.
        const std::string_view key = opens_block ? std::string_view() : link.key;
        char* out = write_big_endian(place_item(item_size(key)), link.block, 4);
        write_big_endian(write_key(out, key), opens_block ? 0 : link.piece, 2);
    }
    links.clear();
}

void LevelWriter::start_block(std::string_view key, uint32_t piece) {
    close_block();
    if (in_extent_.size() == blocks_in_extent) write_extent();
    in_extent_.push_back({std::string(key), piece});
    room_ = block_size - block_header_size;
}

void LevelWriter::close_block() {
    if (item_count_ == 0) return;
    constexpr uint32_t revision = 1;
    char* const block = extent_.buffer() + (in_extent_.size() - 1) * block_size;
    char* out = write_big_endian(write_big_endian(block, revision, 4), level_, 1);
    out = write_big_endian(write_big_endian(out, room_, 2), room_, 2);
    out = write_big_endian(out, block_header_size + 2 * item_count_, 2);
    const size_t first_start = block_size - items_size_;
    for (const uint16_t start : std::span(starts_).first(item_count_))
        store(std::exchange(out, out + 2), __builtin_bswap16(first_start + start));
    std::copy_n(items_.data(), items_size_, std::fill_n(out, room_, '\0'));
    items_size_ = item_count_ = room_ = 0;
}

void LevelWriter::flush() {
    close_block();
    write_extent();
    extent_.wait();
}

void LevelWriter::write_extent() {
    if (in_extent_.empty()) return;
    uint64_t block = reserve_(in_extent_.size());
    if (block + in_extent_.size() >= UINT32_MAX) throw Error(file_.path() + " is too large for Xapian");

    const size_t size = in_extent_.size() * block_size;
    share_.checksum += checksum_pages({extent_.buffer(), size}, block * block_size);
    extent_.write(block * block_size, size);
    share_.blocks += in_extent_.size();
    for (BlockLink& link : in_extent_) {
        link.block = numbers_.emplace_back(static_cast<uint32_t>(block++));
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
    if (!leaves_.has_room(size)) leaves_.start_block(key, piece);
    char* out = write_key(write_big_endian(leaves_.place_item(size), (size - 3) | flags, 2), key);
    if (piece > 1) out = write_big_endian(out, piece, 2);
    std::copy(bytes.begin(), bytes.end(), out);
}

TableShare TableWriter::finish() {
    leaves_.flush();
    branches_.add_links(leaves_.written());
    branches_.flush();
    file_.finish();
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

    File file = File::open(path, O_WRONLY);
    const ReserveBlocks reserve = [&](uint64_t) { return all.blocks; };
    uint8_t level = 1;
    while (all.links.size() > 1) {
        LevelWriter writer(file, reserve, ++level, all);
        writer.add_links(all.links);
        writer.flush();
        all.links = std::move(writer.written());
    }
    file.finish();
    return {all.links.at(0).block, level, all.entries, all.blocks, all.checksum};
}

}  // namespace windrow::index::glass
