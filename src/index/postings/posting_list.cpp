#include "index/postings/posting_list.h"

#include "base/error.h"
#include "index/postings/list_key.h"

namespace windrow::index {

PostingList::PostingList(const glass::StoredTable& table, uint32_t rows, std::string_view term)
    : term_(term), segment_rows_(rows) {
    glass::TableCursor cursor(table);
    cursor.seek(term);
    if (cursor.key() != term || term.empty()) return;
    leaf_ = cursor.leaf();
    read_chunk();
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
    at_ = in.rest().data();
    end_ = at_ + in.rest().size();
    occurrences_ = 0;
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
    move_by(read_number());
    count_ = static_cast<uint32_t>(read_number());
}

/// Passes four postings at a time where each takes two bytes, as in the lists that are worth skipping.
void PostingList::skip_quickly(uint32_t wanted) {
    const auto sum_even_bytes = [](uint64_t bytes) {
        return (bytes & 0x00FF00FF00FF00FF) * 0x0001000100010001 >> 48;
    };
    while (row_ < wanted && end_ - at_ >= 8) {
        const auto four = load<uint64_t>(at_);
        if ((four & 0x8080808080808080) != 0) {
            step();
            continue;
        }
        const uint64_t distance = sum_even_bytes(four) + 4;
        if (distance > wanted - row_) return;
        row_ += static_cast<uint32_t>(distance);
        const auto last_count = static_cast<uint32_t>(four >> 56);
        occurrences_ += count_ + sum_even_bytes(four >> 8) - last_count;
        count_ = last_count;
        at_ += 8;
    }
}

void PostingList::next_chunk() {
    if (is_last_chunk_) {
        row_ = chunk_last_ = end_of_list;
        return;
    }
    if (!leaf_.next()) {
        glass::TableCursor cursor(leaf_.table());
        cursor.seek(leaf_.item().key);
        if (!cursor.next()) leaf_.table().fail();
        leaf_ = cursor.leaf();
    }
    read_chunk();
}

void PostingList::skip_chunks(uint32_t wanted) {
    if (wanted >= segment_rows_) is_last_chunk_ = true;
    // Most skips in a long list end in its next chunk.
    next_chunk();
    if (wanted <= chunk_last_) return;
    if (!is_last_chunk_) {
        const auto was = std::pair(leaf_.number(), leaf_.place());
        glass::ListKey list(term_);
        const std::string_view key = list.with(wanted + 1);
        if (leaf_.last_item().is_at_or_before(key)) {
            glass::TableCursor cursor(leaf_.table());
            cursor.seek(key);
            leaf_ = cursor.leaf();
        } else {
            leaf_.search(key);
        }
        if (std::pair(leaf_.number(), leaf_.place()) != was) read_chunk();
    }
    if (wanted > chunk_last_) next_chunk();
    if (wanted > chunk_last_) leaf_.table().fail();
}

size_t PostingList::read(uint32_t end, std::span<uint32_t> rows, uint32_t* counts) {
    size_t taken = 0;
    while (row_ < end && taken < rows.size()) {
        // In local variables, as the stores below could otherwise change the members.
        const uint32_t limit = std::min(end, chunk_last_);
        const char* at = at_;
        uint32_t row = row_;
        uint32_t count = count_;
        uint64_t occurrences = 0;
        for (const char* const stop = end_ - 3; row < limit && at <= stop && taken + 1 < rows.size();) {
            const auto bytes = uint32_t{load<uint16_t>(at)} | uint32_t{static_cast<uint8_t>(at[2])} << 16;
            const bool is_short = (bytes & 0x8080) == 0;
            if (!is_short && (bytes & 0x808080) != 0x80) break;
            const uint32_t gap = is_short ? bytes & 0x7F : (bytes & 0x7F) | (bytes >> 1 & 0x3F80);
            if (gap >= chunk_last_ - row) leaf_.table().fail();
            rows[taken] = row;
            occurrences += counts[taken++] = count;
            row += gap + 1;
            count = is_short ? bytes >> 8 & 0x7F : bytes >> 16;
            at += is_short ? 2 : 3;
        }
        at_ = at;
        row_ = row;
        count_ = count;
        occurrences_ += occurrences;
        if (row >= end) break;
        rows[taken] = row;
        counts[taken++] = count;
        next();
    }
    return taken;
}

}  // namespace windrow::index
