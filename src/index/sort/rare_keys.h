#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/huge_array.h"
#include "base/padded.h"
#include "index/sort/record_writer.h"

namespace windrow::index {

/// Postings whose keys seldom repeat, each kept as a whole record of the stream. They are dealt into buckets
/// by their first bytes as they come, so that each bucket is later sorted and copied within the CPU's cache.
class RareKeys {
  public:
    void add(PaddedView key, const Posting& posting);

    uint64_t count() const { return count_; }
    /// No less than their records take in the stream.
    size_t record_bytes() const { return chunk_bytes_.size(); }
    /// The most that it will hold, sorting included.
    size_t peak_memory() const;

    /// Writes those not yet written that sort below `limit`, joining equal keys. No add may follow.
    void write_below(std::string_view limit, RecordWriter& writer);

    // For sort_keys, which knows a record by its offset.
    std::string_view key(uint32_t offset) const;
    void prefetch(uint32_t offset) const;

  private:
    static constexpr size_t bucket_depth = 3;

    /// Offsets in `chunk_bytes_`. Each record there follows its size.
    struct Chunk {
        uint32_t begin;
        uint32_t end;
    };

    struct Bucket {
        Chunk last{};
        uint32_t limit = 0;
        uint32_t records = 0;
        std::vector<Chunk> earlier;
    };

    Bucket& bucket_for(PaddedView key);
    void add_chunk(Bucket& bucket, size_t least_size);
    void list_buckets(uint32_t node, size_t depth);
    bool sort_next_bucket();
    void write_joined(const __uint128_t* first, const __uint128_t* end, RecordWriter& writer) const;

    /// A trie of the first bytes. Each entry is 0, a node or, at the last level, a bucket's number plus one.
    std::vector<std::array<uint32_t, 256>> nodes_;
    std::vector<Bucket> buckets_;
    HugeArray<char> chunk_bytes_;
    uint64_t count_ = 0;
    uint32_t most_in_bucket_ = 0;

    /// The buckets still to sort, with the lowest last.
    std::vector<uint32_t> unsorted_;
    /// The SortKeys of the bucket in hand, and how many of them are written.
    HugeArray<__uint128_t> order_;
    size_t written_ = 0;
};

}  // namespace windrow::index
