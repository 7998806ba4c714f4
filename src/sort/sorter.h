#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/huge_array.h"
#include "sort/key_table.h"
#include "sort/stream.h"

namespace windrow {

struct SortedStream {
    HugeArray<char> bytes;
    StreamGuide guide;

    std::string_view view() const { return {bytes.data(), guide.size}; }
};

/// Collects postings in row order and sorts them by key, in memory. A posting is encoded as it arrives and
/// appended to one log; sorting copies each to its place.
class Sorter {
  public:
    /// Offsets are 32 bits wide, with room for one more document beyond this.
    static constexpr size_t largest_memory = size_t{2} << 30;

    /// A key's postings must come in row order. Several may share a row.
    void add(std::string_view key, const Posting& posting);

    /// Quicker for a key that seldom repeats, as it is not looked up. No key may be added in both ways.
    void add_rare(std::string_view key, const Posting& posting);

    // The same as add in steps, so that a caller with many keys can hide the cache misses.
    void prefetch(const HashedKey& key) const { keys_.prefetch(key); }

    uint32_t intern(const HashedKey& key) {
        if (!queue_.empty()) [[unlikely]] {
            add_queued();
        }
        const uint32_t number = keys_.intern(key);
        if (number == totals_.size()) totals_.push_back({});
        return number;
    }

    void prefetch(uint32_t key) const { __builtin_prefetch(&totals_[key]); }

    void add(uint32_t key, const Posting& posting) {
        Totals& totals = totals_[key];
        char* entry = log_.room_for(sizeof key + 3 * max_varint_size + posting.payload.size());
        std::memcpy(entry, &key, sizeof key);
        char* out = write_varint(entry + sizeof key, posting.row - totals.last_row);
        out = write_varint(write_varint(out, posting.weight), posting.payload.size());
        out = std::copy(posting.payload.begin(), posting.payload.end(), out);
        log_.resize(out - log_.data());

        totals.weight += posting.weight;
        totals.last_row = posting.row;
        totals.postings += 1;
        postings_ += 1;
        totals.bytes += static_cast<uint32_t>(out - entry - sizeof key);
    }

    /// The most that it will hold, sorting included, if nothing more is added.
    size_t peak_memory() const;

    SortedStream sort() &&;

  private:
    struct Totals {
        uint64_t weight;
        uint32_t last_row;
        uint32_t postings;
        uint32_t bytes;
    };

    /// Its key and payload are in `queued_bytes_`.
    struct Queued {
        uint64_t weight;
        uint32_t row;
        size_t key_size;
        size_t payload_size;
    };

    void add_queued();
    size_t largest_stream_size() const;
    HugeArray<uint32_t> lay_out_records(SortedStream& stream) const;

    KeyTable keys_;
    HugeArray<Totals> totals_;
    HugeArray<char> log_;
    uint64_t postings_ = 0;
    /// For each rare posting, a whole record of the stream, and a SortKey that has its offset for a number.
    HugeArray<char> rare_records_;
    HugeArray<__uint128_t> rare_order_;
    /// What add was given waits until there is enough to hide the cache misses.
    std::vector<Queued> queue_;
    HugeArray<char> queued_bytes_;
};

}  // namespace windrow
