#include "store/table.h"

#include <algorithm>

#include "base/error.h"
#include "store/compression.h"
#include "store/manifest.h"

namespace windrow {
namespace {

constexpr size_t block_size = size_t{16} << 10;

struct Footer {
    uint64_t blocks;
    uint32_t version = format_version;
    uint32_t magic = 0x42545257;  // "WRTB"
};

}  // namespace

void ShardWriter::add(std::string_view key, const Posting& posting) {
    if (block_.empty()) {
        block_starts_.push_back(file_.size());
        append_counted(block_, key);
        file_.append(block_);
        block_.clear();
        last_key_ = key;
        last_row_ = 0;
    }
    const size_t shared = std::ranges::mismatch(key, last_key_).in1 - key.begin();
    if (shared < key.size() || shared < last_key_.size()) {
        last_key_ = key;
        last_row_ = 0;
    }
    append_varint(block_, shared);
    append_counted(block_, key.substr(shared));
    append_varint(block_, posting.row - last_row_);
    append_varint(block_, posting.weight);
    append_counted(block_, posting.payload);
    last_row_ = posting.row;
    if (block_.size() >= block_size) write_block();
}

void ShardWriter::write_block() {
    const std::string_view frame = compress_frame(block_);
    block_.clear();
    append_counted(block_, frame);
    file_.append(block_);
    block_.clear();
}

uint64_t ShardWriter::finish() {
    if (!block_.empty()) write_block();
    file_.append(bytes_of_array<uint64_t>(block_starts_));
    file_.append(bytes_of(Footer{block_starts_.size()}));
    return file_.finish();
}

Shard::Shard(const std::string& path) : path_(path), file_(path) {
    const std::string_view bytes = file_.bytes();
    const size_t before_footer = bytes.size() - sizeof(Footer);
    const auto footer = bytes.size() < sizeof(Footer) ? Footer{0, 0, 0} : load<Footer>(&bytes[before_footer]);
    if (footer.magic != Footer().magic || footer.blocks > before_footer / sizeof(uint64_t)) {
        throw DamageError(path + " is damaged: it is not a sorted table");
    }
    check_format_version(footer.version, path);
    blocks_ = footer.blocks;
    block_starts_ = &bytes[before_footer - blocks_ * sizeof(uint64_t)];
}

ByteReader Shard::stored_block(size_t block) const {
    ByteReader in(file_.bytes());
    in.take(load<uint64_t>(block_starts_ + block * sizeof(uint64_t)));
    return in;
}

std::string_view Shard::first_key(size_t block) const {
    return stored_block(block).counted();
}

size_t Shard::find_block(std::string_view key) const {
    // The last block that starts below the key: the key's entries may begin at its end.
    size_t low = 0;
    for (size_t high = blocks_; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        (first_key(middle) < key ? low : high) = middle;
    }
    return low;
}

std::shared_ptr<const std::string> Shard::read_block(size_t block) const {
    if (block != cached_number_) {
        ByteReader in = stored_block(block);
        in.counted();
        auto bytes = std::make_shared<std::string>();
        decompress_frame(in.counted(), *bytes, path_);
        cached_ = std::move(bytes);
        cached_number_ = block;
    }
    return cached_;
}

ShardCursor::ShardCursor(const Shard& shard, KeyRange range)
    : shard_(&shard), range_(std::move(range)), next_block_(shard.find_block(range_.first)) {}

bool ShardCursor::next() {
    do {
        if (in_.done()) {
            if (next_block_ >= shard_->blocks()) return false;
            key_ = shard_->first_key(next_block_);
            if (key_ >= range_.end) return false;
            block_ = shard_->read_block(next_block_++);
            in_ = ByteReader(*block_);
            posting_.row = 0;
        }
        const size_t shared = in_.varint();
        const std::string_view rest = in_.counted();
        if (shared < key_.size() || !rest.empty()) {
            key_.erase(std::min(shared, key_.size())) += rest;
            posting_.row = 0;
        }
        posting_.row += static_cast<uint32_t>(in_.varint());
        posting_.weight = in_.varint();
        posting_.payload = in_.counted();
    } while (key_ < range_.first);
    return key_ < range_.end;
}

}  // namespace windrow
