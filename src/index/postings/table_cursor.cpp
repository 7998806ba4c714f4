#include "index/postings/table_cursor.h"

#include "base/error.h"
#include "index/postings/btree.h"

namespace windrow::index::glass {
namespace {

constexpr size_t any_level = SIZE_MAX;

template <size_t Size>
size_t read_big_endian(const char* bytes) {
    size_t value = 0;
    for (size_t at = 0; at < Size; ++at) value = value << 8 | static_cast<unsigned char>(bytes[at]);
    return value;
}

}  // namespace

void MappedTable::fail() const {
    throw DamageError(source.path() + " is damaged");
}

size_t TableCursor::enter(uint64_t block, size_t level) {
    const ByteSource& source = table_->source;
    if (block >= source.size() / block_size) table_->fail();
    const char* start = source.read_unchecked(block * block_size, block_size).data();
    const size_t found = read_big_endian<1>(start + 4);
    const size_t directory_end = read_big_endian<2>(start + 9);
    if ((level != any_level && found != level) || found >= most_levels ||
        directory_end < block_header_size + 2 || directory_end > block_size) {
        table_->fail();
    }
    path_[found] = {start, (directory_end - block_header_size) / 2, 0};
    return found;
}

inline TableCursor::Item TableCursor::item_at(size_t level, size_t place) const {
    const char* block = path_[level].block;
    const size_t offset = read_big_endian<2>(block + block_header_size + 2 * place);
    const size_t key_offset = offset + (level == 0 ? 3 : 5);
    if (key_offset > block_size) table_->fail();
    const std::string_view key(block + key_offset, read_big_endian<1>(block + key_offset - 1));
    const size_t key_end = key_offset + key.size();
    if (level > 0) {
        if (key_end + 2 > block_size) table_->fail();
        return {key, read_big_endian<2>(block + key_end) <= 1, true, {}, read_big_endian<4>(block + offset)};
    }
    const size_t head = read_big_endian<2>(block + offset);
    const bool is_first_piece = (head & 0x2000) != 0;
    const size_t begin = key_end + (is_first_piece ? 0 : 2);
    const size_t end = offset + 3 + (head & 0x1FFF);
    if (begin > end || end > block_size) table_->fail();
    return {key, is_first_piece, (head & 0x4000) != 0, {block + begin, end - begin}};
}

void TableCursor::search(size_t level, std::string_view key) {
    Step& step = path_[level];
    for (size_t beyond = step.items; beyond - step.place > 1;) {
        const size_t middle = (step.place + beyond) / 2;
        (item_at(level, middle).is_at_or_before(key) ? step.place : beyond) = middle;
    }
}

void TableCursor::seek(std::string_view key) {
    // The lowest block on the path that is sure to lead to the key.
    size_t level = 0;
    if (Step& leaf = path_[0]; leaf.block == nullptr || !item_.is_at_or_before(key)) {
        level = root_level_ = enter(table_->root, any_level);
    } else {
        if (leaf.place + 1 < leaf.items) {
            if (const Item following = item_at(0, leaf.place + 1);
                following.key == key && following.is_first_piece) {
                ++leaf.place;
                item_ = following;
                return;
            }
        }
        while (level < root_level_ && item_at(level, path_[level].items - 1).is_at_or_before(key)) ++level;
    }
    for (search(level, key); level > 0; search(--level, key))
        enter(item_at(level, path_[level].place).child, level - 1);
    item_ = item_at(0, path_[0].place);
}

bool TableCursor::next_piece() {
    size_t level = 0;
    for (; path_[level].place + 1 >= path_[level].items; ++level) {
        if (level == root_level_) return false;
    }
    for (++path_[level].place; level > 0; --level) enter(item_at(level, path_[level].place).child, level - 1);
    item_ = item_at(0, path_[0].place);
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
