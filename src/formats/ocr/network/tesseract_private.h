#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <random>
#include <vector>

// As much of Tesseract's private classes as the stand-in needs: the first members of each, and a few
// functions. They are the same in releases 5.3.0 and 5.5.0.
#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming): Tesseract's names.
namespace tesseract {

class NetworkScratch;
class TransposedArray;

struct TFile {
    const std::vector<char>* bytes;
    unsigned offset;
};

struct TRand {
    std::minstd_rand noise;
};

struct NetworkIO {
    template <class T>
    struct Array {
        const void* virtual_functions;
        T* values;
        T unused;
        int rows;
        int columns;
        int capacity;
    };

    void Resize2d(bool in_bytes, int rows, int columns);

    Array<float> floats;
    Array<int8_t> bytes;
    bool is_in_bytes;
    alignas(void*) int images;
    int height;
    int width;
};

struct Network {
    static Network* CreateFromFile(TFile* file);
};

struct Plumbing : Network {
    void SetRandomizer(TRand* randomizer);
};

struct Series : Plumbing {
    void Forward(bool debug, const NetworkIO& input, const TransposedArray* transposed,
                 NetworkScratch* scratch, NetworkIO* output);
};

}  // namespace tesseract
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop

namespace windrow::formats::network {

/// Tesseract's own function, of those that Windrow replaces.
template <class Function>
Function* in_tesseract(const char* symbol) {
    return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, symbol));
}

}  // namespace windrow::formats::network
