#include "analysis/similarity/sketch.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "analysis/keys/cull_keys.h"
#include "analysis/words/words.h"
#include "base/checksum.h"
#include "model/document.h"

namespace windrow::analysis {
namespace {

constexpr size_t bins = 256;
constexpr size_t least_words = 10;
/// Texts with 70% in common miss each other in all bands once in 700 times; with 60%, once in 28.
constexpr size_t bands = 24;
constexpr size_t band_size = 4;

constexpr uint64_t mix(uint64_t value) {
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
    value = (value ^ value >> 27) * 0x94D049BB133111EB;
    return value ^ value >> 31;
}

constexpr size_t bin_of(uint64_t hash) {
    return hash >> 56;
}

}  // namespace

std::string make_sketch(std::string_view document, Folding folding) {
    // One hash for each shingle, which also picks its bin, does the work of 256 permutations.
    std::array<uint64_t, bins> least{};
    least.fill(UINT64_MAX);
    size_t words = 0;
    uint64_t previous = 0;
    uint64_t earlier = 0;
    DocumentReader reader(document);
    for (Span span; reader.next(span);) {
        if (span.field != Field::body) continue;
        for (WordScanner scanner(span.text, folding); scanner.next();) {
            const uint64_t word = hash64(scanner.word());
            const uint64_t shingle = mix(word ^ std::rotl(previous, 21) ^ std::rotl(earlier, 42));
            if (++words >= 3) least[bin_of(shingle)] = std::min(least[bin_of(shingle)], shingle);
            earlier = previous;
            previous = word;
        }
    }
    if (words < least_words || std::ranges::count(least, UINT64_MAX) == bins) return {};

    std::string sketch(bins, '\0');
    for (size_t bin = 0; bin < bins; ++bin) {
        // An empty bin borrows from others, in an order of its own that is the same for all texts.
        uint64_t value = least[bin];
        for (uint64_t attempt = 1; value == UINT64_MAX; ++attempt)
            value = least[bin_of(mix(attempt * bins + bin))];
        sketch[bin] = static_cast<char>(mix(value + bin));
    }
    return sketch;
}

double compare_sketches(std::string_view a, std::string_view b) {
    if (a.size() != bins || b.size() != bins) return 0;
    unsigned equal = 0;
    for (size_t bin = 0; bin < bins; ++bin) equal += a[bin] == b[bin];
    // One byte in 256 is equal by chance.
    return std::max(0.0, (equal - 1.0) / (bins - 1.0));
}

std::vector<std::string> band_keys(std::string_view sketch) {
    std::vector<std::string> keys;
    for (size_t band = 0; band < bands && sketch.size() == bins; ++band) {
        keys.push_back((make_key(CullKey::band) += static_cast<char>(band)) +=
                       sketch.substr(band * band_size, band_size));
    }
    return keys;
}

}  // namespace windrow::analysis
