#include "index/sort/stream_reader.h"

#include <algorithm>

#include "base/checksum.h"
#include "base/error.h"
#include "base/simd.h"
#include "index/sort/key_order.h"

namespace windrow::index {
namespace {

constexpr size_t read_size = 4 * stream_page_size;

/// Requires that `offset` starts a page, and that the buffer ends one or the stream.
void read_pages(const StoredStream& stream, uint64_t offset, std::span<char> buffer) {
    bool sound = stream.file.read_at(stream.offset + offset, buffer) == buffer.size();
    const std::string_view bytes(buffer.data(), buffer.size());
    for (size_t at = 0; sound && at < bytes.size(); at += stream_page_size) {
        sound = hash64(bytes.substr(at, stream_page_size)) ==
                stream.sparse_index.page_checksums.at((offset + at) / stream_page_size);
    }
    if (!sound) throw DamageError(stream.file.path() + " is damaged: a checksum does not match");
}

}  // namespace

StreamReader::StreamReader(const StoredStream& stream, const KeyRange& range, uint32_t first_row)
    : stream_(stream),
      range_(range),
      end_head_(digits_at(range.end + std::string(sizeof end_head_, 0), 0)),
      first_row_(first_row) {
    const std::vector<Sample>& samples = stream.sparse_index.samples;
    const auto after = std::ranges::upper_bound(samples, range.first, {}, &Sample::key);
    if (after != samples.begin()) record_end_ = std::prev(after)->offset;
    forgotten_end_ = stream.offset + record_end_;
}

bool StreamReader::next_record() {
    do {
        if (record_end_ >= stream_.sparse_index.size) return false;
        seek(record_start_ = record_end_);
        need(max_varint_size);
        const size_t key_size = read_varint(at_);
        need(key_size + 3 * max_varint_size);
        // With many runs, their buffers are more than the nearer caches hold.
        fetch_soon(at_ + 256);
        key_ = key_bytes_.assign(PaddedView(at_, key_size));
        key_head_ = digits_at({at_, key_size}, 0);
        const char* in = at_ + key_size;
        postings_ = read_varint(in);
        weight_ = read_number(in);
        const uint64_t size = read_varint(in);
        at_ = in;
        record_end_ = offset() + size;
    } while (!is_in_range_ && key() < range_.first);
    is_in_range_ = true;
    row_ = first_row_;
    return key_head_ < end_head_ || key() < range_.end;
}

inline void StreamReader::seek(uint64_t offset) {
    if (offset > buffered_end_) {
        at_ = end_;
        buffered_end_ = offset / stream_page_size * stream_page_size;
        refill(1);
    }
    at_ = end_ - (buffered_end_ - offset);
}

void StreamReader::refill(size_t size) {
    const size_t kept = end_ - at_;
    const size_t wanted = (size - kept + read_size - 1) / read_size * read_size;
    const size_t added = std::min<uint64_t>(wanted, stream_.sparse_index.size - buffered_end_);
    if (added == 0) return;

    if (kept > 0) std::memmove(buffer_.data(), at_, kept);
    if (buffer_.size() < kept + added + padding) buffer_.resize(kept + added + padding);
    read_pages(stream_, buffered_end_, {&buffer_[kept], added});
    buffered_end_ += added;
    at_ = buffer_.data();
    end_ = at_ + kept + added;
    if (stream_.is_read_once)
        forgotten_end_ = stream_.file.forget(forgotten_end_, stream_.offset + buffered_end_);
}

void check_stream(const StoredStream& stream) {
    std::vector<char> buffer(8 * read_size);
    for (uint64_t offset = 0; offset < stream.sparse_index.size; offset += buffer.size()) {
        read_pages(stream, offset,
                   {buffer.data(), std::min<uint64_t>(buffer.size(), stream.sparse_index.size - offset)});
    }
}

}  // namespace windrow::index
