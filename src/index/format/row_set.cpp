#include "index/format/row_set.h"

#include "base/bytes.h"
#include "index/format/versions.h"

namespace windrow::index {

uint32_t RowSet::next(uint32_t row) const {
    uint64_t wanted = ~uint64_t{0} << row % 64;
    for (uint32_t at = row / 64; at < words_.size(); ++at, wanted = ~uint64_t{0}) {
        if ((words_[at] & wanted) != 0) return at * 64 + std::countr_zero(words_[at] & wanted);
    }
    return none;
}

std::string RowSet::encode() const {
    return std::string(bytes_of(uint64_t{current_version(FileKind::bitmap)})) +=
           bytes_of_array<uint64_t>(words_);
}

RowSet RowSet::decode(std::string_view bytes, std::string_view path) {
    ByteReader in(bytes);
    check_version(FileKind::bitmap, in.fixed<uint64_t>(), path);
    RowSet set;
    while (!in.done()) set.words_.push_back(in.fixed<uint64_t>());
    return set;
}

}  // namespace windrow::index
