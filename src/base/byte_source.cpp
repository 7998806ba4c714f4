#include "base/byte_source.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/mapping_list.h"

namespace windrow::inline base {
namespace {

void advise(std::string_view range, int advice) {
    ::madvise(const_cast<char*>(range.data()), range.size(), advice);
}

}  // namespace

ByteSource::ByteSource(FileRef file, ReadAhead read_ahead)
    : path_(std::move(file.path)), remote_(std::move(file.remote)) {
    if (is_remote()) {
        size_ = remote_->size();
        return;
    }
    const std::string_view bytes = file_.emplace(path_).bytes();
    mapped_ = bytes.data();
    size_ = bytes.size();
    if (read_ahead == ReadAhead::by_fetch) advise(bytes, MADV_RANDOM);
    mappings_ = std::move(file.mappings);
    if (mappings_) mappings_->add(bytes);
}

ByteSource::~ByteSource() {
    if (mappings_) mappings_->remove({mapped_, size_});
}

void ByteSource::prefetch(uint64_t offset, uint64_t count) const {
    if (is_remote() && offset < size_) remote_->prefetch(offset, std::min(count, size_ - offset));
}

void ByteSource::prefetch_tail(uint64_t parts) const {
    const uint64_t count = std::clamp<uint64_t>(size_ / parts, 4 << 10, 512 << 10);
    prefetch(size_ - std::min(count, size_), count);
}

Bytes ByteSource::fetch(uint64_t offset, uint64_t count) const {
    // The system cuts a longer request short.
    constexpr uint64_t request_size = uint64_t{128} << 10;
    constexpr uint64_t most_ahead = uint64_t{4} << 20;
    Bytes range = read(offset, count);
    if (is_remote()) return range;
    const auto page = static_cast<uint64_t>(::getpagesize());
    if (offset < fetched_begin_ || offset > fetched_end_ + page) fetched_begin_ = fetched_end_ = offset;
    const uint64_t ahead = std::min(offset - fetched_begin_, most_ahead);
    if (offset + count + ahead / 2 <= fetched_end_) return range;

    const uint64_t goal = std::min(offset + count + ahead, size());
    for (uint64_t at = fetched_end_ / page * page; at < goal && fetched_end_ < goal; at += request_size)
        advise(read_unchecked(at, std::min(request_size, goal - at)).view(), MADV_WILLNEED);
    fetched_end_ = goal;
    return range;
}

void ByteSource::fail() const {
    throw DamageError(path_ + " is damaged: it names bytes past its end");
}

}  // namespace windrow::inline base
