#include "base/huge_array.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <new>

namespace windrow {

Pages::~Pages() {
    if (start_ != nullptr) ::munmap(start_, size_);
}

void Pages::grow(size_t at_least) {
    constexpr size_t smallest = size_t{256} << 10;
    const size_t size = std::bit_ceil(std::max(at_least, smallest));
    void* start = start_ == nullptr
                      ? ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                      : ::mremap(start_, size_, size, MREMAP_MAYMOVE);
    if (start == MAP_FAILED) throw std::bad_alloc();
    start_ = start;
    size_ = size;
}

void Pages::populate(size_t size) const {
    // Only a hint, which kernels before 5.14 refuse.
    ::madvise(start_, size, MADV_POPULATE_WRITE);
}

}  // namespace windrow
