#include "index/postings/posting_list.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/simd.h"
#include "index/postings/list_key.h"

namespace windrow::index {

PostingList::PostingList(const glass::StoredTable& table, uint32_t rows, std::string_view term)
    : term_(term), segment_rows_(rows) {
    glass::TableCursor cursor(table);
    cursor.seek(term);
    if (cursor.key() != term || term.empty()) return;
    take_place_of(cursor);
    read_chunk();
}

void PostingList::take_place_of(const glass::TableCursor& cursor) {
    leaf_ = cursor.leaf();
    branch_ = cursor.branch();
}

void PostingList::read_chunk() {
    const glass::BlockItem item = leaf_.item();
    // The writer keeps each chunk within one piece.
    if (!item.is_first_piece || !item.is_last_piece || !item.key.starts_with(term_)) leaf_.table().fail();
    const bool is_first_chunk = item.key.size() == term_.size();
    uint64_t first = 0;
    uint64_t span = 0;
    ByteReader in(item.bytes);
    try {
        if (is_first_chunk) {
            size_ = static_cast<uint32_t>(in.varint());
            in.varint();
            first = in.varint();
        } else {
            first = uint64_t{glass::read_sortable(item.key.substr(term_.size() + 1))} - 1;
        }
        is_last_chunk_ = in.take(1) == "1";
        span = in.varint();
        count_ = static_cast<uint32_t>(in.varint());
    } catch (const DamageError&) {
        leaf_.table().fail();
    }
    // Rows must rise, or a search might never end.
    const bool rises = row_ == end_of_list || first > chunk_last_;
    if (!rises || first >= segment_rows_ || span >= segment_rows_ - first) leaf_.table().fail();
    row_ = static_cast<uint32_t>(first);
    chunk_last_ = static_cast<uint32_t>(first + span);
    chunk_span_ = static_cast<uint32_t>(span);
    at_ = in.rest().data();
    end_ = at_ + in.rest().size();
    occurrences_ = 0;
    for (const char* line = at_ + 64; line < end_; line += 64) fetch_soon(line);
}

void PostingList::step_far() {
    const auto read_number = [&] {
        uint64_t number = 0;
        for (unsigned shift = 0; shift < 35 && at_ != end_; shift += 7) {
            const auto byte = static_cast<uint8_t>(*at_++);
            number |= uint64_t{byte & 0x7FU} << shift;
            if (byte < 0x80) return number;
        }
        leaf_.table().fail();
    };
    const uint64_t gap = read_number();
    if (gap >= chunk_last_ - row_) leaf_.table().fail();
    row_ += static_cast<uint32_t>(gap) + 1;
    count_ = static_cast<uint32_t>(read_number());
}

/// Adds up eight bytes of postings at a time, with no branch for the size of a gap. It stops short of
/// `wanted`, and at a gap of three bytes or a count of two, which are rare in a list that is worth skipping.
/// Returns whether it met one.
[[gnu::always_inline]] inline bool PostingList::skip_quickly(uint32_t wanted) {
    constexpr uint64_t each_byte = 0x0101010101010101;
    const auto select = [](uint64_t bytes, uint64_t flags) { return bytes & ((flags << 7) - flags); };
    const auto add_pairs = [](uint64_t bytes) { return (bytes + (bytes >> 8)) & 0x00FF00FF00FF00FF; };
    const auto add_lanes = [](uint64_t lanes) { return lanes * 0x0001000100010001 >> 48; };

    const char* at = at_;
    uint64_t distance = 0;
    uint64_t occurrences = 0;
    // Whether the next byte is a count, and whether it is a gap's second byte.
    uint64_t count_follows = 0;
    uint64_t high_follows = 0;
    bool is_irregular = false;
    for (const uint64_t farthest = wanted - row_; end_ - at >= 8; at += 8) {
        const auto bytes = load<uint64_t>(at);
        // Each of these has a flag in the lowest bit of some bytes. Every second varint is a count.
        const uint64_t goes_on = bytes >> 7 & each_byte;
        const uint64_t ends = goes_on ^ each_byte;
        const uint64_t odd_ends = (ends + count_follows) * each_byte & each_byte;
        const uint64_t counts = odd_ends ^ ends;
        const uint64_t highs = goes_on << 8 | high_follows;
        const uint64_t lows = each_byte ^ counts ^ highs;
        const uint64_t step =
            add_lanes(add_pairs(select(bytes, lows) + counts) + (add_pairs(select(bytes, highs)) << 7));
        is_irregular = (goes_on & ~lows) != 0;
        if (is_irregular || distance + step > farthest) break;
        distance += step;
        occurrences += add_lanes(add_pairs(select(bytes, counts)));
        count_follows = odd_ends >> 56;
        high_follows = goes_on >> 56;
    }
    if (at == at_) return is_irregular;
    // The last stride may have ended within a posting, whose gap is given back.
    const auto byte_before = [&](ptrdiff_t back) { return static_cast<uint8_t>(at[-back]); };
    const uint64_t begun = count_follows + high_follows + (count_follows & byte_before(2) >> 7);
    const uint64_t last_bytes = uint64_t{load<uint16_t>(at - 2)} >> (16 - 8 * begun);
    distance -= (last_bytes & 0x7F) | last_bytes >> 8 << 7;
    at_ = at -= begun;
    if (distance > chunk_last_ - row_) leaf_.table().fail();
    row_ += static_cast<uint32_t>(distance);
    occurrences_ += occurrences + std::exchange(count_, byte_before(1)) - byte_before(1);
    return is_irregular;
}

WINDROW_FOR_EACH_CPU void PostingList::skip_in_chunk_for_cpu(uint32_t wanted) {
    // Words come in bursts, so the next posting is often the one.
    step();
    while (row_ < wanted && skip_quickly(wanted) && row_ < wanted) step();
    while (row_ < wanted) step();
}

void PostingList::next_chunk() {
    if (is_last_chunk_) {
        row_ = chunk_last_ = end_of_list;
        return;
    }
    if (leaf_.next()) return read_chunk();
    if (branch_.next()) {
        leaf_ = branch_.child();
    } else {
        glass::TableCursor cursor(leaf_.table());
        cursor.seek(leaf_.item().key);
        if (!cursor.next()) leaf_.table().fail();
        take_place_of(cursor);
    }
    read_chunk();
}

void PostingList::skip_chunks(uint32_t wanted) {
    if (wanted >= segment_rows_) is_last_chunk_ = true;
    // A row that is this near mostly lies in the next chunk.
    if (wanted - chunk_last_ <= chunk_span_) next_chunk();
    if (wanted > chunk_last_ && !is_last_chunk_) {
        const auto was = std::pair(leaf_.number(), leaf_.place());
        seek_chunk(glass::ListKey(term_).with(wanted + 1));
        if (std::pair(leaf_.number(), leaf_.place()) != was) read_chunk();
    }
    if (wanted > chunk_last_) next_chunk();
    if (wanted > chunk_last_) leaf_.table().fail();
}

void PostingList::seek_chunk(std::string_view key) {
    if (branch_.is_open()) {
        const size_t place = branch_.place();
        branch_.search_nearby(key);
        // Unless a later link is past the key, the key may lie under another branch.
        if (!branch_.is_at_last()) {
            if (branch_.place() != place) leaf_ = branch_.child();
            return leaf_.search(key);
        }
    }
    glass::TableCursor cursor(leaf_.table());
    cursor.seek(key);
    take_place_of(cursor);
}

WINDROW_FOR_EACH_CPU size_t PostingList::read_for_cpu(uint32_t end, std::span<uint32_t> rows,
                                                      uint32_t* counts) {
    size_t taken = 0;
    while (row_ < end && taken < rows.size()) {
        // Four postings at once, while each has two bytes. In local variables, which the stores cannot
        // change.
        const uint32_t limit = std::min(end, chunk_last_);
        const char* at = at_;
        uint32_t row = row_;
        uint32_t count = count_;
        uint64_t occurrences = 0;
        for (; end_ - at >= 8 && taken + 4 <= rows.size(); at += 8) {
            auto bytes = load<uint64_t>(at);
            const uint64_t span = (bytes & 0x00FF00FF00FF00FF) * 0x0001000100010001 >> 48;
            if ((bytes & 0x8080808080808080) != 0 || span + 4 > limit - row) break;
#pragma GCC unroll 4
            for (int posting = 0; posting < 4; ++posting, bytes >>= 16) {
                rows[taken] = std::exchange(row, row + (bytes & 0xFF) + 1);
                occurrences += counts[taken++] = std::exchange(count, bytes >> 8 & 0xFF);
            }
        }
        at_ = at;
        row_ = row;
        count_ = count;
        occurrences_ += occurrences;
        for (int posting = 0; posting < 4 && row_ < end && taken < rows.size(); ++posting, next()) {
            rows[taken] = row_;
            counts[taken++] = count_;
        }
    }
    return taken;
}

void PostingList::skip_in_chunk(uint32_t wanted) {
    skip_in_chunk_for_cpu(wanted);
}

size_t PostingList::read(uint32_t end, std::span<uint32_t> rows, uint32_t* counts) {
    return read_for_cpu(end, rows, counts);
}

}  // namespace windrow::index
