// Tesseract opens an OpenMP region at each step along a line, and libgomp makes system calls for it even with
// one thread. The dynamic linker finds these first. They follow libgomp's documented ABI, and run each region
// in the caller.

namespace {

unsigned sections = 0;
unsigned sections_begun = 0;

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming): libgomp's names.
extern "C" {

void GOMP_parallel(void (*body)(void*), void* data, unsigned /*threads*/, unsigned /*flags*/) {
    body(data);
}

void GOMP_parallel_sections(void (*body)(void*), void* data, unsigned /*threads*/, unsigned count,
                            unsigned /*flags*/) {
    const unsigned outer_sections = sections;
    const unsigned outer_begun = sections_begun;
    sections = count;
    sections_begun = 0;
    body(data);
    sections = outer_sections;
    sections_begun = outer_begun;
}

unsigned GOMP_sections_next() {
    return sections_begun < sections ? ++sections_begun : 0;
}

void GOMP_sections_end_nowait() {}
}
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
