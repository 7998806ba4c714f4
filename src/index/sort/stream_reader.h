#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/file.h"
#include "base/padded.h"
#include "base/simd.h"
#include "index/sort/stream.h"

namespace windrow::index {

/// A keyed stream that lies in a file.
struct StoredStream {
    File file;
    uint64_t offset = 0;
    SparseIndex sparse_index;
    /// What has been read then leaves the page cache.
    bool is_read_once = false;
};

/// Reads a range of keys from a stream in little memory. Throws DamageError if a page fails its checksum.
class StreamReader {
  public:
    /// `first_row` is added to every row.
    StreamReader(const StoredStream& stream, const KeyRange& range, uint32_t first_row);

    /// Moves to the next record, past any postings not read.
    bool next_record();
    PaddedView key() const { return key_; }
    /// The key's first sixteen bytes, which compare as a number.
    __uint128_t key_head() const { return key_head_; }
    uint64_t postings() const { return postings_; }
    uint64_t weight() const { return weight_; }
    uint64_t record_size() const { return record_end_ - record_start_; }

    /// The payload is valid until the next call, and has copy_slack after it. Requires that the record has a
    /// posting left.
    void next_posting(Posting& posting) {
        need(3 * max_varint_size);
        const char* in = at_;
        posting.row = row_ += static_cast<uint32_t>(read_varint(in));
        posting.weight = read_number(in);
        const size_t size = read_varint(in);
        at_ = in;
        need(size);
        posting.payload = {at_, size};
        at_ += size;
    }

  private:
    /// As read_varint, but with no loop for the size of a line's number.
    static uint64_t read_number(const char*& in) {
        if (static_cast<signed char>(*in) >= 0) return static_cast<uint8_t>(*in++);
        const auto bytes = load<uint32_t>(in);
        const uint32_t ends = ~bytes & 0x80808080;
        if (ends == 0) return read_varint(in);
        in += std::countr_zero(ends) / 8 + 1;
        const uint32_t kept = bytes & (ends ^ (ends - 1));
        return (kept & 0x7F) | (kept >> 1 & 0x3F80) | (kept >> 2 & 0x1FC000) | (kept >> 3 & 0xFE00000);
    }

    void need(size_t size) {
        if (static_cast<size_t>(end_ - at_) < size) [[unlikely]] {
            refill(size);
        }
    }

    /// Buffers `size` bytes, or all that the stream has left.
    void refill(size_t size);
    void seek(uint64_t offset);
    uint64_t offset() const { return buffered_end_ - (end_ - at_); }

    const StoredStream& stream_;
    const KeyRange& range_;
    __uint128_t end_head_;
    uint32_t first_row_;

    std::vector<char> buffer_;
    const char* at_ = nullptr;
    const char* end_ = nullptr;
    uint64_t buffered_end_ = 0;
    uint64_t forgotten_end_ = 0;

    PaddedBuffer key_bytes_;
    PaddedView key_{nullptr, 0};
    __uint128_t key_head_ = 0;
    bool is_in_range_ = false;
    uint64_t postings_ = 0;
    uint64_t weight_ = 0;
    uint64_t record_start_ = 0;
    uint64_t record_end_ = 0;
    uint32_t row_ = 0;
};

/// Reads all of a stream, to throw DamageError if any page is wrong.
void check_stream(const StoredStream& stream);

}  // namespace windrow::index
