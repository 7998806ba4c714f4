#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "base/huge_array.h"
#include "base/padded.h"
#include "base/simd.h"
#include "index/sort/key_table.h"
#include "index/sort/rare_keys.h"
#include "index/sort/stream.h"

namespace windrow::index {

struct SortedStream {
    HugeArray<char> bytes;
    SparseIndex sparse_index;

    std::string_view view() const { return {bytes.data(), sparse_index.size}; }
};

/// Collects postings in row order and sorts them by key, in memory. A posting is encoded as it arrives and
/// appended to one log; sorting copies each to its place.
class Sorter {
  public:
    /// Offsets are 32 bits wide, with room for one more document beyond this.
    static constexpr size_t largest_memory = size_t{2} << 30;

    /// A key's postings must come in row order. Several may share a row.
    void add(std::string_view key, const Posting& posting);
    void add(PaddedView key, const Posting& posting);

    /// Quicker for a key that seldom repeats, as it is not looked up. No key may be added in both ways.
    void add_rare(PaddedView key, const Posting& posting) { rare_.add(key, posting); }

    // The same as add in steps, so that a caller with many keys can hide the cache misses.
    void prefetch_slot(const HashedKey& key) const { keys_.prefetch_slot(key); }
    void prefetch_entry(const HashedKey& key) const { keys_.prefetch_entry(key); }

    [[gnu::always_inline]] uint32_t intern(const HashedKey& key) {
        if (!queue_.empty()) [[unlikely]] {
            add_queued();
        }
        return keys_.intern(key);
    }

    /// Requires that copy_slack bytes can be read from the payload's start.
    [[gnu::always_inline]] void add(uint32_t key, const Posting& posting) {
        KeyTable::Totals& totals = keys_.totals(key);
        const uint32_t step = posting.row - std::exchange(totals.last_row, posting.row);
        char* const entry =
            log_.room_for(sizeof key + 3 * max_varint_size + posting.payload.size() + copy_slack);
        char* out = write_varint(write_varint_with_slack(entry + sizeof key, step), posting.weight);
        out = copy_with_slack(posting.payload, write_varint(out, posting.payload.size()));
        const auto size = static_cast<uint32_t>(out - entry - sizeof key);
        store(entry, key << size_bits | std::min(size, unstated_size));
        log_.extend(sizeof key + size);

        totals.weight += static_cast<uint32_t>(posting.weight);
        totals.postings += 1;
        totals.bytes += size;
        postings_ += 1;
    }

    /// The most that it will hold, sorting included, if nothing more is added.
    size_t peak_memory() const;

    SortedStream sort() &&;

  private:
    /// A posting in the log follows its key's number and its size, in 32 bits together.
    static constexpr unsigned size_bits = 6;
    static constexpr uint32_t unstated_size = (1 << size_bits) - 1;

    /// Its key and payload are in `queued_bytes_`.
    struct Queued {
        uint64_t weight;
        uint32_t row;
        size_t key_size;
        size_t payload_size;
    };

    char* room_in_queue(size_t key_size, const Posting& posting);
    void enqueue(char* key_end, size_t key_size, const Posting& posting);
    void add_queued();
    size_t largest_stream_size() const;
    HugeArray<uint32_t> lay_out_records(SortedStream& stream);
    void place_postings(const HugeArray<uint32_t>& places, char* stream) const;

    KeyTable keys_;
    HugeArray<char> log_;
    uint64_t postings_ = 0;
    RareKeys rare_;
    /// What add was given waits until there is enough to hide the cache misses.
    std::vector<Queued> queue_;
    HugeArray<char> queued_bytes_;
};

}  // namespace windrow::index
