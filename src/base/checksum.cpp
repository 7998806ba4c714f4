#include "base/checksum.h"

#include <xxhash.h>

#include "base/bytes.h"

namespace windrow::inline base {
namespace {

constexpr size_t transfer_size = 128 * checksum_page_size;

}  // namespace

uint64_t hash64(std::string_view bytes, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string hash128(std::string_view bytes) {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data(), bytes.size()));
    return std::string(bytes_of(canonical));
}

uint64_t checksum_pages(std::string_view bytes, uint64_t offset) {
    uint64_t sum = 0;
    for (size_t at = 0; at < bytes.size(); at += checksum_page_size) {
        sum += hash64(bytes.substr(at, checksum_page_size), (offset + at) / checksum_page_size);
    }
    return sum;
}

uint64_t checksum_file(const File& file) {
    std::string buffer(transfer_size, '\0');
    uint64_t sum = 0;
    for (uint64_t offset = 0;; offset += transfer_size) {
        const size_t size = file.read_at(offset, buffer);
        sum += checksum_pages({buffer.data(), size}, offset);
        if (size < transfer_size) return sum;
    }
}

}  // namespace windrow::inline base
