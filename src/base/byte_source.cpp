#include "base/byte_source.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.h"

namespace windrow::inline base {
namespace {

void advise(std::string_view range, int advice) {
    ::madvise(const_cast<char*>(range.data()), range.size(), advice);
}

}  // namespace

ByteSource::ByteSource(std::string path, ReadAhead read_ahead) : path_(std::move(path)), file_(path_) {
    if (read_ahead == ReadAhead::by_fetch) advise(file_.bytes(), MADV_RANDOM);
}

Bytes ByteSource::fetch(uint64_t offset, uint64_t count) const {
    // The system cuts a longer request short.
    constexpr uint64_t request_size = uint64_t{128} << 10;
    constexpr uint64_t most_ahead = uint64_t{4} << 20;
    Bytes range = read(offset, count);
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
