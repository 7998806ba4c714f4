#include "index/postings/position_gaps.h"

namespace windrow::index {

/// The varints' ends are found 64 bytes at a time, so no varint waits for the size of the one before.
WINDROW_FOR_EACH_CPU uint32_t* decode_gaps(std::string_view bytes, uint32_t* out) {
    const char* start = bytes.data();
    for (size_t at = 0; at < bytes.size(); at += 64) {
        const char* const block = bytes.data() + at;
        uint64_t ends = ~test_64_bytes(block, [](ByteVector sixteen) { return sixteen; });
        // In most blocks, no varint has more than two bytes.
        const bool are_short = (~ends & (~ends << 1 | (start < block ? 1 : 0))) == 0 && block - start < 2;
        if (bytes.size() - at < 64) ends &= (uint64_t{1} << (bytes.size() - at)) - 1;
        for (; are_short && ends != 0; ends &= ends - 1) {
            const uint32_t two = load<uint16_t>(start);
            *out++ = (two & 0x7F) | (two >> 1 & 0x3F80 & -(two >> 7 & 1));
            start = block + std::countr_zero(ends) + 1;
        }
        for (; ends != 0; ends &= ends - 1) {
            const char* const end = block + std::countr_zero(ends) + 1;
            const uint64_t varint = load<uint64_t>(start) & ((uint64_t{1} << 8 * (end - start)) - 1);
            const uint64_t pairs = (varint & 0x7F007F007F) | (varint & 0x7F007F00) >> 1;
            *out++ = static_cast<uint32_t>((pairs & 0x3FFF) | (pairs >> 2 & 0xFFFC000) | (pairs >> 32 << 28));
            start = end;
        }
    }
    return out;
}

}  // namespace windrow::index
