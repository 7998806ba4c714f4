#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "index/sort/stream_reader.h"

namespace windrow::index {

/// Merges keyed streams. Their rows do not overlap, so a key's postings are those of each stream in turn.
class Merger {
  public:
    /// The readers are in row order.
    explicit Merger(std::vector<StreamReader> readers);

    bool next_key();
    PaddedView key() const { return holders_.front()->key(); }
    uint64_t postings() const { return postings_; }
    uint64_t weight() const { return weight_; }
    /// The bytes of all records up to and including this key's.
    uint64_t bytes_merged() const { return bytes_merged_; }

    /// Calls `take` with each posting of the key, in row order. Once a key.
    template <class Take>
    void for_each_posting(Take take) {
        Posting posting;
        for (StreamReader* reader : holders_) {
            for (uint64_t left = reader->postings(); left > 0; --left) {
                reader->next_posting(posting);
                take(posting);
            }
        }
    }

  private:
    struct Node {
        /// The reader's key_head, or all ones once it has ended.
        __uint128_t head() const { return __uint128_t{high} << 64 | low; }

        uint64_t high;
        uint64_t low;
        uint64_t reader = 0;
        /// The highest node from here down whose two halves both have this key, or 0.
        uint64_t tie = 0;
    };

    void advance(StreamReader& reader);
    void add_holders(size_t place);

    std::vector<StreamReader> readers_;
    /// A tournament: the readers are the leaves, and node N is the first in order of nodes 2N and 2N + 1.
    std::vector<Node> tree_;
    /// The readers at the current key, in row order.
    std::vector<StreamReader*> holders_;
    uint64_t postings_ = 0;
    uint64_t weight_ = 0;
    uint64_t bytes_merged_ = 0;
};

}  // namespace windrow::index
