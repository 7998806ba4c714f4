#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/file.h"
#include "sort/stream.h"

namespace windrow {

/// A keyed stream that lies in a file.
struct StoredStream {
    File file;
    uint64_t offset = 0;
    StreamGuide guide;
};

/// Reads a range of keys from a stream in little memory. Throws DamageError if a page fails its checksum.
class StreamReader {
  public:
    /// `first_row` is added to every row.
    StreamReader(const StoredStream& stream, const KeyRange& range, uint32_t first_row);

    /// Moves to the next record, past any postings not read.
    bool next_record();
    std::string_view key() const { return {key_.data(), key_size_}; }
    /// The key's first sixteen bytes, which compare as a number.
    __uint128_t key_head() const { return key_head_; }
    uint64_t postings() const { return postings_; }
    uint64_t weight() const { return weight_; }
    uint64_t record_size() const { return record_end_ - record_start_; }

    /// The payload is valid until the next call, and has copy_slack after it. Requires that the record has a
    /// posting left.
    void next_posting(Posting& posting) {
        need(3 * max_varint_size);
        posting.row = row_ += static_cast<uint32_t>(read_varint(at_));
        posting.weight = read_varint(at_);
        const size_t size = read_varint(at_);
        need(size);
        posting.payload = {at_, size};
        at_ += size;
    }

  private:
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

    std::vector<char> key_;
    size_t key_size_ = 0;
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

}  // namespace windrow
