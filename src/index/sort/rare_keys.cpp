#include "index/sort/rare_keys.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "index/sort/key_order.h"

namespace windrow::index {
namespace {

using RecordSize = uint32_t;

constexpr size_t cache_line = 64;
constexpr size_t lookahead = 12;

size_t varint_size(uint64_t value) {
    return (std::bit_width(value | 1) + 6) / 7;
}

}  // namespace

inline RareKeys::Bucket& RareKeys::bucket_for(PaddedView key) {
    if (nodes_.empty()) nodes_.emplace_back();
    uint32_t next = 0;
    for (size_t depth = 0; depth < bucket_depth; ++depth) {
        const uint8_t byte = depth < key.size() ? key[depth] : 0;
        const uint32_t node = std::exchange(next, nodes_[next][byte]);
        if (next != 0) [[likely]] {
            continue;
        }
        const bool is_last = depth + 1 == bucket_depth;
        next = nodes_[node][byte] = static_cast<uint32_t>(is_last ? buckets_.size() + 1 : nodes_.size());
        is_last ? buckets_.resize(next) : nodes_.resize(next + 1);
    }
    return buckets_[next - 1];
}

void RareKeys::add_chunk(Bucket& bucket, size_t least_size) {
    const size_t size = std::clamp<size_t>(size_t{16} * bucket.records, 512, 8192) + least_size;
    if (bucket.records > 0) bucket.earlier.push_back(bucket.last);
    const auto begin = static_cast<uint32_t>(chunk_bytes_.size());
    chunk_bytes_.resize(begin + size);
    bucket.last = {begin, begin};
    bucket.limit = static_cast<uint32_t>(chunk_bytes_.size());
}

void RareKeys::add(PaddedView key, const Posting& posting) {
    const std::string_view payload = posting.payload;
    Bucket& bucket = bucket_for(key);
    const size_t room = sizeof(RecordSize) + key.size() + payload.size() + 7 * max_varint_size + padding;
    if (bucket.limit - bucket.last.end < room) [[unlikely]] {
        add_chunk(bucket, room);
    }
    char* const start = &chunk_bytes_[bucket.last.end] + sizeof(RecordSize);
    char* out = write_varint(write_varint(key.copy_to(write_varint(start, key.size())), 1), posting.weight);
    out = write_varint(out, varint_size(posting.row) + varint_size(posting.weight) +
                                varint_size(payload.size()) + payload.size());
    out = write_varint(write_varint(write_varint(out, posting.row), posting.weight), payload.size());
    out = copy_few(payload, out);
    store(start - sizeof(RecordSize), static_cast<RecordSize>(out - start));
    // The CPU follows too few streams of writes to fetch ahead for each bucket.
    fetch_soon(out + padding + cache_line / 2);

    bucket.last.end = static_cast<uint32_t>(out - chunk_bytes_.data());
    most_in_bucket_ = std::max(most_in_bucket_, ++bucket.records);
    ++count_;
}

size_t RareKeys::peak_memory() const {
    return chunk_bytes_.size() + nodes_.capacity() * sizeof nodes_[0] + buckets_.capacity() * sizeof(Bucket) +
           most_in_bucket_ * sizeof(SortKey);
}

std::string_view RareKeys::key(uint32_t offset) const {
    const char* in = &chunk_bytes_[offset];
    const size_t size = read_varint(in);
    return {in, size};
}

void RareKeys::prefetch(uint32_t offset) const {
    fetch_soon(&chunk_bytes_[offset]);
    fetch_soon(&chunk_bytes_[offset] + padding - 1);
}

void RareKeys::list_buckets(uint32_t node, size_t depth) {
    for (auto next = nodes_[node].rbegin(); next != nodes_[node].rend(); ++next) {
        if (*next != 0)
            depth + 1 < bucket_depth ? list_buckets(*next, depth + 1) : unsorted_.push_back(*next - 1);
    }
}

bool RareKeys::sort_next_bucket() {
    if (!nodes_.empty()) {
        list_buckets(0, 0);
        nodes_.clear();
    }
    if (unsorted_.empty()) return false;
    Bucket& bucket = buckets_[unsorted_.back()];
    unsorted_.pop_back();
    bucket.earlier.push_back(bucket.last);
    order_.resize(bucket.records);
    SortKey* out = order_.data();
    for (const Chunk& chunk : bucket.earlier) {
        const char* ahead = &chunk_bytes_[(&chunk == &bucket.earlier.back() ? chunk : (&chunk)[1]).begin];
        for (uint32_t offset = chunk.begin; offset != chunk.end; ahead += cache_line) {
            fetch_soon(ahead);
            const auto size = load<RecordSize>(&chunk_bytes_[offset]);
            offset += sizeof size;
            *out++ = make_sort_key(key(offset), bucket_depth, offset);
            offset += size;
        }
    }
    sort_keys(*this, order_.begin(), order_.end(), bucket_depth);
    written_ = 0;
    return true;
}

void RareKeys::write_below(std::string_view limit, RecordWriter& writer) {
    while (written_ < order_.size() || sort_next_bucket()) {
        const SortKey* const first = &order_[written_];
        if (order_.size() - written_ > lookahead) prefetch(number_of(first[lookahead]));
        const std::string_view its_key = key(number_of(*first));
        // Their first bytes mostly tell.
        if (static_cast<uint8_t>(its_key[0]) >= static_cast<uint8_t>(limit[0]) && its_key >= limit) return;
        const SortKey* end = first + 1;
        while (end != order_.end() && (*end ^ *first) >> 32 == 0 && key(number_of(*end)) == its_key) ++end;
        written_ += end - first;

        if (end - first > 1) {
            write_joined(first, end, writer);
        } else {
            const char* const record = &chunk_bytes_[number_of(*first)];
            writer.copy(its_key, PaddedView(record, load<RecordSize>(record - sizeof(RecordSize))));
        }
    }
}

void RareKeys::write_joined(const SortKey* first, const SortKey* end, RecordWriter& writer) const {
    const auto for_each_posting = [&](auto take) {
        uint64_t last_row = 0;
        for (const SortKey* each = first; each != end; ++each) {
            const char* in = key(number_of(*each)).end() + 1;
            const uint64_t weight = read_varint(in);
            const size_t size = read_varint(in);
            const char* const posting_end = in + size;
            const uint64_t row = read_varint(in);
            take(row - std::exchange(last_row, row), weight, std::string_view(in, posting_end));
        }
    };
    uint64_t total_weight = 0;
    uint64_t bytes = 0;
    for_each_posting([&](uint64_t step, uint64_t weight, std::string_view rest) {
        total_weight += weight;
        bytes += varint_size(step) + rest.size();
    });
    char* out = writer.add(key(number_of(*first)), end - first, total_weight, bytes);
    for_each_posting([&](uint64_t step, uint64_t, std::string_view rest) {
        out = copy_bytes(rest, write_varint(out, step));
    });
}

}  // namespace windrow::index
