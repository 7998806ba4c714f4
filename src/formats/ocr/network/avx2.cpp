#include <immintrin.h>

#include "formats/ocr/network/kernels_for.h"

namespace windrow::formats::network {
namespace {

struct Avx2 {
    using Integers [[gnu::vector_size(32)]] = int32_t;
    using Floats [[gnu::vector_size(32)]] = float;
    static constexpr size_t rows_at_once = 2;
    static constexpr int32_t added_to_inputs = 0;

    /// The inputs' signs move to the weights, which are never -128, so no pair of products overflows.
    static Integers add_products(Integers sums, Integers weights, int32_t four_inputs) {
        const __m256i inputs = _mm256_set1_epi32(four_inputs);
        const __m256i pairs =
            _mm256_maddubs_epi16(_mm256_abs_epi8(inputs), _mm256_sign_epi8(__m256i(weights), inputs));
        return sums + Integers(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
    }

    static void look_up(const Curve& curve, Integers pieces, Floats& starts, Floats& rises) {
        const auto gather = [&](__m128i four) {
            return Floats(_mm256_i32gather_epi64(reinterpret_cast<const long long*>(curve.piece), four,
                                                 sizeof *curve.piece));
        };
        // In this order each half of the result comes from the same half of the two.
        const Floats low = gather(__m128i(__builtin_shufflevector(pieces, pieces, 0, 1, 4, 5)));
        const Floats high = gather(__m128i(__builtin_shufflevector(pieces, pieces, 2, 3, 6, 7)));
        starts = __builtin_shufflevector(low, high, 0, 2, 8, 10, 4, 6, 12, 14);
        rises = __builtin_shufflevector(low, high, 1, 3, 9, 11, 5, 7, 13, 15);
    }

    static void store_bytes(Integers values, int8_t* out) {
        const __m128i shorts = _mm_packs_epi32(_mm256_castsi256_si128(__m256i(values)),
                                               _mm256_extracti128_si256(__m256i(values), 1));
        _mm_storeu_si64(out, _mm_packs_epi16(shorts, shorts));
    }
};

}  // namespace

const Kernels avx2_kernels = kernels_for<Avx2>;

}  // namespace windrow::formats::network
