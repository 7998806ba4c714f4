#include "index/format/table.h"

#include <algorithm>
#include <utility>

#include "analysis/keys/keys.h"
#include "base/error.h"
#include "base/simd.h"
#include "index/format/compression.h"
#include "index/format/versions.h"

namespace windrow::index {
namespace {

/// Larger blocks are quicker to write, and smaller ones to look into.
size_t full_block(std::string_view key) {
    return (analysis::table_for(key) == analysis::TableKind::lookup ? size_t{16} : size_t{48}) << 10;
}

struct Footer {
    uint64_t blocks;
    uint32_t version = current_version(FileKind::table);
    uint32_t magic = 0x42545257;  // "WRTB"
};

void append_counted_to(FileWriter& file, std::string_view bytes) {
    std::string size;
    append_varint(size, bytes.size());
    file.append(size);
    file.append(bytes);
}

size_t shared_size(PaddedView a, PaddedView b) {
    const size_t most = std::min(a.size(), b.size());
    const auto equal_bytes = [&](size_t at) {
        return top_bits(load<ByteVector>(a.data() + at) == load<ByteVector>(b.data() + at));
    };
    size_t size = 0;
    for (size_t step = 32; step == 32 && size < most; size += step)
        step = std::countr_one(equal_bytes(size) | equal_bytes(size + 16) << 16);
    return std::min(size, most);
}

}  // namespace

void ShardWriter::add(PaddedView key, const Posting& posting) {
    const size_t shared = shared_size(key, last_key_);
    if (shared < key.size() || shared < last_key_.size()) {
        last_key_ = last_key_bytes_.assign(key);
        last_ = {};
    }
    add_entry(key, shared, posting);
}

void ShardWriter::add_entry(PaddedView key, size_t shared, const Posting& posting) {
    if (counts_.size() == 0) {
        block_starts_.push_back(file_.size());
        append_counted_to(file_, key);
        full_size_ = full_block(key);
        shared = key.size();
        last_ = {};
    }
    const std::string_view payload = posting.payload;
    char* out =
        write_varint(write_varint(counts_.room_for(4 * max_varint_size), shared), key.size() - shared);
    counts_.extend(write_varint(write_varint(out, posting.row - last_.row), payload.size()) - counts_.end());
    if (shared < key.size()) {
        key.from(shared).copy_to(keys_.room_for(key.size() + padding));
        keys_.extend(key.size() - shared);
    }
    out = write_varint(values_.room_for(max_varint_size + payload.size()),
                       posting.weight - (posting.row == last_.row ? last_.weight : 0));
    values_.extend(copy_few(payload, out) - values_.end());
    last_ = {posting.row, posting.weight};
    if (counts_.size() + keys_.size() + values_.size() >= full_size_) write_block();
}

void ShardWriter::write_block() {
    std::array efforts = {Effort::least, Effort::usual, Effort::least};
    // The look-up table's payloads are paths and names. Those of addresses are offsets, if there is a text.
    if (analysis::table_for(last_key_) == analysis::TableKind::lookup) efforts.fill(Effort::usual);
    if (analysis::table_for(last_key_) == analysis::TableKind::addresses && has_text_)
        efforts = {Effort::least, Effort::codes_only, Effort::none};
    const Effort* effort = efforts.data();
    for (HugeArray<char>* column : {&counts_, &keys_, &values_}) {
        append_counted_to(file_, compress_frame({column->data(), column->size()}, *effort++));
        column->resize(0);
    }
}

uint64_t ShardWriter::finish() {
    if (counts_.size() > 0) write_block();
    file_.append(bytes_of_array<uint64_t>(block_starts_));
    file_.append(bytes_of(Footer{block_starts_.size()}));
    return file_.finish();
}

Shard::Shard(FileRef file) : source_(std::move(file), ByteSource::ReadAhead::by_fetch) {
    const std::string& path = source_.path();
    source_.prefetch_tail(512);
    const uint64_t before_footer = source_.size() - sizeof(Footer);
    const auto footer =
        source_.size() < sizeof(Footer) ? Footer{0, 0, 0} : source_.read_value<Footer>(before_footer);
    if (footer.magic != Footer().magic || footer.blocks > before_footer / sizeof(uint64_t)) {
        throw DamageError(path + " is damaged: it is not a sorted table");
    }
    check_version(FileKind::table, footer.version, path);
    blocks_ = footer.blocks;
    block_list_ = before_footer - blocks_ * sizeof(uint64_t);
}

uint64_t Shard::block_start(size_t block) const {
    return source_.read_value<uint64_t>(block_list_ + block * sizeof(uint64_t));
}

uint64_t Shard::read_size(uint64_t& offset) const {
    // The footer is longer than a varint, so a sound file always has this many bytes left.
    const Bytes bytes = source_.read(offset, max_varint_size);
    ByteReader in(bytes.view());
    const uint64_t size = in.varint();
    offset += max_varint_size - in.rest().size();
    return size;
}

Bytes Shard::first_key(size_t block) const {
    uint64_t offset = block_start(block);
    const uint64_t size = read_size(offset);
    return source_.read(offset, size);
}

void Shard::prefetch_keys(size_t low, size_t high, unsigned steps) const {
    constexpr uint64_t usual_key_size = 256;
    if (steps == 0 || high - low <= 1) return;
    const size_t middle = low + (high - low) / 2;
    source_.prefetch(block_start(middle), usual_key_size);
    prefetch_keys(low, middle, steps - 1);
    prefetch_keys(middle, high, steps - 1);
}

size_t Shard::find_block(std::string_view key) const {
    constexpr unsigned steps_at_once = 3;
    // The last block that starts below the key: the key's entries may begin at its end.
    size_t low = 0;
    for (size_t high = blocks_, step = 0; high - low > 1; ++step) {
        if (source_.is_remote() && step % steps_at_once == 0) prefetch_keys(low, high, steps_at_once);
        const size_t middle = low + (high - low) / 2;
        (first_key(middle).view() < key ? low : high) = middle;
    }
    return low;
}

std::shared_ptr<const Shard::Columns> Shard::read_block(size_t block) const {
    if (block != cached_number_) {
        uint64_t offset = block_start(block);
        const uint64_t key_size = read_size(offset);
        offset += key_size;
        auto columns = std::make_shared<Columns>();
        for (std::string& column : *columns) {
            const uint64_t size = read_size(offset);
            decompress_frame(source_.fetch(offset, size).view(), column, source_.path());
            offset += size;
        }
        cached_ = std::move(columns);
        cached_number_ = block;
    }
    return cached_;
}

ShardCursor::ShardCursor(const Shard& shard, KeyRange range) : shard_(&shard), range_(std::move(range)) {}

bool ShardCursor::next() {
    return (std::exchange(has_started_, true) ? step() : seek()) && at_.key < range_.end;
}

bool ShardCursor::seek() {
    const Shard::Place& last = shard_->last_found_;
    const bool is_near =
        last.block && shard_->last_sought_ <= range_.first &&
        (last.next_block == shard_->blocks() || range_.first <= shard_->first_key(last.next_block).view());
    if (is_near) {
        at_ = last;
    } else {
        at_.next_block = shard_->find_block(range_.first);
        if (!step()) return false;
    }
    while (at_.key < range_.first) {
        if (!step()) return false;
    }
    shard_->last_found_ = at_;
    shard_->last_sought_ = range_.first;
    return true;
}

bool ShardCursor::step() {
    Posting& posting = at_.posting;
    if (at_.counts.done()) {
        if (at_.next_block >= shard_->blocks()) return false;
        at_.key = shard_->first_key(at_.next_block).view();
        if (at_.key >= range_.end) return false;
        at_.block = shard_->read_block(at_.next_block++);
        at_.counts = ByteReader((*at_.block)[0]);
        at_.keys = ByteReader((*at_.block)[1]);
        at_.values = ByteReader((*at_.block)[2]);
        posting = {};
    }
    const size_t shared = at_.counts.varint();
    const std::string_view rest = at_.keys.take(at_.counts.varint());
    if (shared < at_.key.size() || !rest.empty()) {
        at_.key.erase(std::min(shared, at_.key.size())) += rest;
        posting = {};
    }
    const auto rows_on = static_cast<uint32_t>(at_.counts.varint());
    posting.row += rows_on;
    posting.weight = at_.values.varint() + (rows_on == 0 ? posting.weight : 0);
    posting.payload = at_.values.take(at_.counts.varint());
    return true;
}

void ShardedTable::for_each(const KeyRange& range,
                            const std::function<void(std::string_view key, const Posting&)>& take) const {
    size_t number =
        std::ranges::upper_bound(records_, range.first, {}, &ShardRecord::first_key) - records_.begin();
    for (number -= number > 0 ? 1 : 0; number < records_.size() && records_[number].first_key < range.end;
         ++number) {
        if (!shards_[number]) shards_[number] = std::make_unique<Shard>(index_.locate(records_[number].file));
        for (ShardCursor cursor(*shards_[number], range); cursor.next();)
            take(cursor.key(), cursor.posting());
    }
}

}  // namespace windrow::index
