#include "index/format/read_ahead.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace windrow::index {

ReadAhead::ReadAhead(std::string_view mapped_file) : file_(mapped_file) {
    ::madvise(const_cast<char*>(file_.data()), file_.size(), MADV_RANDOM);
}

std::string_view ReadAhead::fetch(std::string_view part) {
    // The system cuts a longer request short.
    constexpr size_t request_size = size_t{128} << 10;
    constexpr size_t most_ahead = size_t{4} << 20;
    const auto page = static_cast<size_t>(::getpagesize());
    const size_t begin = part.data() - file_.data();
    const size_t end = begin + part.size();
    if (begin < fetched_begin_ || begin > fetched_end_ + page) fetched_begin_ = fetched_end_ = begin;
    const size_t ahead = std::min(begin - fetched_begin_, most_ahead);
    if (end + ahead / 2 <= fetched_end_) return part;

    const size_t goal = std::min(end + ahead, file_.size());
    for (size_t at = fetched_end_ / page * page; at < goal && fetched_end_ < goal; at += request_size)
        ::madvise(const_cast<char*>(&file_[at]), std::min(request_size, goal - at), MADV_WILLNEED);
    fetched_end_ = goal;
    return part;
}

}  // namespace windrow::index
