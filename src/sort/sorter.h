#pragma once

#include <cstdint>
#include <string_view>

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

    // The same in steps, so that a caller with many keys can hide the cache misses.
    void prefetch(const HashedKey& key) const { keys_.prefetch(key); }

    uint32_t intern(const HashedKey& key) {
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

    size_t largest_stream_size() const;
    HugeArray<uint32_t> lay_out_records(SortedStream& stream) const;

    KeyTable keys_;
    HugeArray<Totals> totals_;
    HugeArray<char> log_;
    uint64_t postings_ = 0;
    std::string padded_key_;
};

}  // namespace windrow
