#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/key_range.h"

// A keyed stream is what Windrow sorts and merges: terms, addresses and look-ups alike.
// It is a series of records in key order, all numbers varints:
//
//     key size, key, postings, total weight, size of the postings
//     for each posting: row (less the row before), weight, payload size, payload
namespace windrow::index {

struct Posting {
    uint32_t row = 0;
    /// A number that the stream also totals for each key, such as a term's count in the row. A total is
    /// right only below 2^32.
    uint64_t weight = 0;
    std::string_view payload;
};

/// Where a record starts. Samples serve to seek and to share out the keys.
struct Sample {
    std::string key;
    uint64_t offset = 0;
    /// Of merging the records from here to the next sample.
    uint64_t cost = 0;

    void tagged_fields(auto&& field) {
        field(1, key);
        field(2, offset);
        field(3, cost);
    }
};

/// The work of merging records, in bytes copied. A posting and a key each take far more than their bytes do.
constexpr uint64_t merge_cost(uint64_t keys, uint64_t postings, uint64_t bytes) {
    return 160 * keys + 32 * postings + bytes;
}

/// A stream is checked in pages of this size as it is read.
constexpr size_t stream_page_size = size_t{32} << 10;

/// All that is kept about a stream besides its bytes.
struct SparseIndex {
    uint64_t size = 0;
    std::vector<Sample> samples;
    std::vector<uint64_t> page_checksums;

    void tagged_fields(auto&& field) {
        field(1, size);
        field(2, samples);
        field(3, page_checksums);
    }
};

/// Cuts all keys into `count` ranges of about equal cost. Some may be empty.
std::vector<KeyRange> share_keys(const std::vector<const SparseIndex*>& streams, size_t count);

}  // namespace windrow::index
