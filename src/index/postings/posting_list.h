#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "index/postings/table_cursor.h"

namespace windrow::index {

/// The row of a list that has passed its last.
constexpr uint32_t end_of_list = UINT32_MAX;

/// Steps forward through the rows that have a term, removed ones included. It reads Xapian's posting chunks
/// in place, as Xapian's own iterators are several times slower. A wildcard may need a million of these, so
/// it keeps only its leaf of the B-tree and no buffer.
class PostingList {
  public:
    /// It starts at the first row. The term must outlive it, and `rows` are those of the segment.
    PostingList(const glass::StoredTable& table, uint32_t rows, std::string_view term);

    std::string_view term() const { return term_; }
    /// How many rows the whole list has.
    uint32_t size() const { return size_; }
    uint32_t row() const { return row_; }
    /// How often the term occurs there. 0 for a filter term.
    uint32_t count() const { return count_; }

    void next() {
        if (row_ == chunk_last_) return next_chunk();
        step();
    }

    /// Moves on to the first row from `wanted` on, and returns it.
    uint32_t skip_to(uint32_t wanted) {
        if (wanted <= row_) return row_;
        if (wanted > chunk_last_) skip_chunks(wanted);
        if (wanted - row_ > far && wanted > row_) skip_quickly(wanted);
        while (row_ < wanted) step();
        return row_;
    }

    /// Takes the next rows below `end`, as many as fit, and moves past them. Returns their number.
    size_t read(uint32_t end, std::span<uint32_t> rows, uint32_t* counts);

    // What finds the row's positions in a file of positions.
    const glass::BlockCursor& chunk() const { return leaf_; }
    uint64_t occurrences_before_in_chunk() const { return occurrences_; }

  private:
    static constexpr uint32_t far = 16;

    /// Requires that the chunk has another posting.
    void step() {
        occurrences_ += count_;
        if (end_ - at_ >= 2 && (load<uint16_t>(at_) & 0x8080) == 0) [[likely]] {
            move_by(static_cast<uint8_t>(at_[0]));
            count_ = static_cast<uint8_t>(at_[1]);
            at_ += 2;
        } else {
            step_far();
        }
    }

    void move_by(uint64_t gap) {
        if (gap >= chunk_last_ - row_) leaf_.table().fail();
        row_ += static_cast<uint32_t>(gap) + 1;
    }

    void step_far();
    void skip_quickly(uint32_t wanted);
    void read_chunk();
    void next_chunk();
    void skip_chunks(uint32_t wanted);

    glass::BlockCursor leaf_;
    std::string_view term_;
    const char* at_ = nullptr;
    const char* end_ = nullptr;
    uint64_t occurrences_ = 0;
    uint32_t segment_rows_;
    uint32_t size_ = 0;
    uint32_t chunk_last_ = end_of_list;
    uint32_t row_ = end_of_list;
    uint32_t count_ = 0;
    bool is_last_chunk_ = true;
};

}  // namespace windrow::index
