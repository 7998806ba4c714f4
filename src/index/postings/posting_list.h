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
/// it keeps only its two lowest blocks of the B-tree, and no buffer.
class PostingList {
  public:
    /// It starts at the first row. The term must outlive it, and `rows` are those of the segment.
    PostingList(const glass::StoredTable& table, uint32_t rows, std::string_view term);

    /// A copy of a list, for a term that has moved in memory.
    PostingList(PostingList list, std::string_view term) : PostingList(std::move(list)) { term_ = term; }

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
        if (row_ < wanted) skip_in_chunk(wanted);
        return row_;
    }

    /// Takes the next rows below `end`, as many as fit, and moves past them. Returns their number.
    size_t read(uint32_t end, std::span<uint32_t> rows, uint32_t* counts);

    // What finds the row's positions in a file of positions.
    const glass::BlockCursor& chunk() const { return leaf_; }
    uint64_t occurrences_before_in_chunk() const { return occurrences_; }

  private:
    /// Requires that the chunk has another posting. No branch asks whether the gap has one byte or two.
    void step() {
        occurrences_ += count_;
        if (end_ - at_ >= 4) [[likely]] {
            const auto bytes = load<uint32_t>(at_);
            const uint32_t is_long = bytes >> 7 & 1;
            const uint32_t from_count = bytes >> (8 + 8 * is_long);
            const uint32_t gap = (bytes & 0x7F) | (bytes >> 1 & 0x3F80 & -is_long);
            if (((from_count | bytes >> 8) & 0x80) == 0 && gap < chunk_last_ - row_) [[likely]] {
                row_ += gap + 1;
                count_ = from_count & 0x7F;
                at_ += 2 + is_long;
                return;
            }
        }
        step_far();
    }

    void step_far();
    void skip_in_chunk(uint32_t wanted);
    // These two are built for each CPU. GCC's -Wodr objects if another file calls such a member.
    void skip_in_chunk_for_cpu(uint32_t wanted);
    size_t read_for_cpu(uint32_t end, std::span<uint32_t> rows, uint32_t* counts);
    bool skip_quickly(uint32_t wanted);
    void read_chunk();
    void next_chunk();
    void skip_chunks(uint32_t wanted);
    void seek_chunk(std::string_view key);
    void take_place_of(const glass::TableCursor& cursor);

    glass::BlockCursor leaf_;
    glass::BlockCursor branch_;
    std::string_view term_;
    const char* at_ = nullptr;
    const char* end_ = nullptr;
    uint64_t occurrences_ = 0;
    uint32_t segment_rows_;
    uint32_t size_ = 0;
    uint32_t chunk_last_ = end_of_list;
    uint32_t chunk_span_ = 0;
    uint32_t row_ = end_of_list;
    uint32_t count_ = 0;
    bool is_last_chunk_ = true;
};

}  // namespace windrow::index
