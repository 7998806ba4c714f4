#include "base/huge_array.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <mutex>
#include <new>
#include <vector>

namespace windrow::inline base {
namespace {

/// A large array grows, moves and goes by these. Each lies within one mapping, so the kernel can move it.
constexpr size_t chunk_size = size_t{2} << 20;

/// Up to this an array lies on the heap, since a mapping for each would be a tenth of a look-up's time.
constexpr size_t largest_on_heap = size_t{16} << 10;

std::mutex spares_mutex;
std::vector<char*> spares;
int keepers = 0;

size_t round_to_chunks(size_t size) {
    return (size + chunk_size - 1) / chunk_size * chunk_size;
}

bool move_pages(char* from, size_t size, char* to) {
    // Under MPI, UCX may replace the C library's mremap, and before 1.14 it drops the last argument.
    return ::syscall(SYS_mremap, from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) ==
           reinterpret_cast<long>(to);
}

}  // namespace

SparePages::SparePages() {
    const std::lock_guard lock(spares_mutex);
    ++keepers;
}

SparePages::~SparePages() {
    const std::lock_guard lock(spares_mutex);
    if (--keepers > 0) return;
    for (char* chunk : std::exchange(spares, {})) ::munmap(chunk, chunk_size);
}

Pages::~Pages() {
    if (reserved_ == 0) {
        std::free(start_);
        return;
    }
    const std::lock_guard lock(spares_mutex);
    if (keepers == 0 || size_ <= chunk_size) {
        ::munmap(start_, reserved_);
        return;
    }
    // An array's first chunk is neither taken from the spares nor left to them, or they would mount up.
    for (size_t end = size_; end > chunk_size; end -= chunk_size) spares.push_back(start_ + end - chunk_size);
    ::munmap(start_, chunk_size);
    if (size_ < reserved_) ::munmap(start_ + size_, reserved_ - size_);
}

void Pages::grow(size_t at_least) {
    if (at_least <= largest_on_heap) {
        const size_t size = std::bit_ceil(std::max<size_t>(at_least, 1024));
        void* const moved = std::realloc(start_, size);
        if (moved == nullptr) throw std::bad_alloc();
        start_ = static_cast<char*>(moved);
        size_ = size;
        return;
    }
    constexpr size_t smallest = chunk_size / 8;
    const size_t size =
        at_least > chunk_size / 2 ? round_to_chunks(at_least) : std::bit_ceil(std::max(at_least, smallest));
    if (size > reserved_) reserve(std::bit_ceil(size));
    const std::lock_guard lock(spares_mutex);
    for (size_t at = std::max(size_, chunk_size); at + chunk_size <= size && !spares.empty();
         at += chunk_size, spares.pop_back()) {
        if (!move_pages(spares.back(), chunk_size, start_ + at)) throw std::bad_alloc();
    }
    // One call costs less than a fault for each page, and a large array that grows by a chunk soon fills it.
    if (keepers > 0 && size_ >= 2 * chunk_size && size == size_ + chunk_size)
        ::madvise(start_ + size_, chunk_size, MADV_POPULATE_WRITE);
    size_ = size;
}

void Pages::reserve(size_t size) {
    // A small array is one mapping, which can grow as a whole.
    const bool is_small = reserved_ > 0 && size_ < chunk_size;
    void* mapped = is_small
                       ? ::mremap(start_, reserved_, size, MREMAP_MAYMOVE)
                       : ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    char* const start = static_cast<char*>(mapped);
    const bool is_large = size_ >= chunk_size;
    if (reserved_ == 0) {
        std::copy_n(start_, size_, start);
        std::free(start_);
    }
    for (size_t at = 0; is_large && at < size_; at += chunk_size) {
        if (move_pages(start_ + at, chunk_size, start + at)) continue;
        ::munmap(start, size);
        // What has moved must be neither spare nor unmapped again.
        start_ += at;
        reserved_ -= at;
        size_ = 0;
        throw std::bad_alloc();
    }
    if (is_large && size_ < reserved_) ::munmap(start_ + size_, reserved_ - size_);
    start_ = start;
    reserved_ = size;
}

void Pages::populate(size_t size) const {
    // Only a hint, which kernels before 5.14 refuse.
    if (reserved_ > 0) ::madvise(start_, size, MADV_POPULATE_WRITE);
}

}  // namespace windrow::inline base
