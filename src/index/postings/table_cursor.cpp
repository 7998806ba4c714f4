#include "index/postings/table_cursor.h"

#include "base/error.h"
#include "base/simd.h"
#include "index/postings/btree.h"
#include "index/sort/key_order.h"

namespace windrow::index::glass {
namespace {

template <size_t Size>
size_t read_big_endian(const char* bytes) {
    size_t value = 0;
    for (size_t at = 0; at < Size; ++at) value = value << 8 | static_cast<unsigned char>(bytes[at]);
    return value;
}

}  // namespace

void StoredTable::fail() const {
    throw DamageError(source.path() + " is damaged");
}

BlockCursor::BlockCursor(const StoredTable& table, uint64_t number)
    : table_(&table), number_(static_cast<uint32_t>(number)) {
    if (number >= table.source.size() / block_size) table.fail();
    bytes_ = table.source.read_unchecked(number * block_size, block_size);
    level_ = static_cast<uint8_t>(bytes_.data()[4]);
    const size_t directory_end = read_big_endian<2>(bytes_.data() + 9);
    if (level_ >= most_levels || directory_end < block_header_size + 2 || directory_end > block_size)
        table.fail();
    items_ = static_cast<uint16_t>((directory_end - block_header_size) / 2);
}

BlockItem BlockCursor::item_at(size_t place) const {
    const char* block = bytes_.data();
    const size_t offset = read_big_endian<2>(block + block_header_size + 2 * place);
    const size_t key_offset = offset + (level_ == 0 ? 3 : 5);
    if (key_offset > block_size) table_->fail();
    const std::string_view key(block + key_offset, read_big_endian<1>(block + key_offset - 1));
    const size_t key_end = key_offset + key.size();
    if (level_ > 0) {
        if (key_end + 2 > block_size) table_->fail();
        return {key, read_big_endian<2>(block + key_end) <= 1, true, {}, read_big_endian<4>(block + offset)};
    }
    const size_t head = read_big_endian<2>(block + offset);
    const bool is_first_piece = (head & first_piece_flag) != 0;
    const size_t begin = key_end + (is_first_piece ? 0 : 2);
    const size_t end = offset + 3 + (head & (first_piece_flag - 1));
    if (begin > end || end > block_size) table_->fail();
    return {key, is_first_piece, (head & last_piece_flag) != 0, {block + begin, end - begin}};
}

void BlockCursor::search_nearby(std::string_view key) {
    constexpr size_t near = 8;
    const bool is_near = place_ + near < items_ && !item_at(place_ + near).is_at_or_before(key);
    search_among(key, is_near ? near : items_ - place_);
}

void BlockCursor::search_among(std::string_view key, size_t count) {
    std::array<char, sizeof(__uint128_t)> padded{};
    const __uint128_t wanted = digits_at({padded.data(), key.copy(padded.data(), padded.size())}, 0);
    const char* const block = bytes_.data();
    const auto key_offset = [block, before_key = level_ == 0 ? 3U : 5U](size_t place) {
        return read_big_endian<2>(block + block_header_size + 2 * place) + before_key;
    };
    size_t first = place_;
    // A leaf of a long list has few entries, and is seldom in the CPU's cache.
    constexpr size_t few = 40;
    for (size_t place = 1; level_ == 0 && count <= few && place < count; ++place)
        fetch_soon(block + key_offset(first + place));
    // No branch depends on how two keys compare, unless their first sixteen bytes are equal.
    while (count > 1) {
        const size_t half = count / 2;
        const size_t offset = key_offset(first + half);
        const bool has_room = offset + sizeof wanted <= block_size;
        const __uint128_t digits =
            has_room ? digits_at({block + offset, read_big_endian<1>(block + offset - 1)}, 0) : wanted;
        bool is_before = digits < wanted;
        if (digits == wanted) [[unlikely]] {
            is_before = item_at(first + half).is_at_or_before(key);
        }
        first += half & -size_t{is_before};
        count -= half;
    }
    place_ = static_cast<uint16_t>(first);
}

BlockCursor BlockCursor::child() const {
    BlockCursor below(*table_, item().child);
    if (below.level_ + 1 != level_) table_->fail();
    return below;
}

void TableCursor::seek(std::string_view key) {
    // The lowest block on the path that is sure to lead to the key.
    size_t level = 0;
    if (!path_[0].is_open() || !item_.is_at_or_before(key)) {
        BlockCursor root(*table_, table_->root);
        level = root_level_ = root.level();
        path_[level] = std::move(root);
    } else {
        while (level < root_level_ && path_[level].last_item().is_at_or_before(key)) ++level;
    }
    for (path_[level].search(key); level > 0; path_[--level].search(key))
        path_[level - 1] = path_[level].child();
    item_ = path_[0].item();
}

bool TableCursor::next_piece() {
    size_t level = 0;
    for (; !path_[level].next(); ++level) {
        if (level == root_level_) return false;
    }
    for (; level > 0; --level) path_[level - 1] = path_[level].child();
    item_ = path_[0].item();
    return true;
}

bool TableCursor::next() {
    while (next_piece()) {
        if (item_.is_first_piece) return true;
    }
    return false;
}

std::string_view TableCursor::value(std::string& buffer) {
    if (!item_.is_first_piece) table_->fail();
    if (item_.is_last_piece) return item_.bytes;
    for (buffer = item_.bytes; !item_.is_last_piece; buffer += item_.bytes) {
        if (!next_piece() || item_.is_first_piece) table_->fail();
    }
    return buffer;
}

}  // namespace windrow::index::glass
