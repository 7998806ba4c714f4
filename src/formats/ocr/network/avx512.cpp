#include <immintrin.h>

#include "formats/ocr/network/kernels_for.h"

namespace windrow::formats::network {
namespace {

struct Avx512 {
    using Integers [[gnu::vector_size(64)]] = int32_t;
    using Floats [[gnu::vector_size(64)]] = float;
    static constexpr size_t rows_at_once = 4;
    /// The instruction wants one factor unsigned.
    static constexpr int32_t added_to_inputs = 128;

    static Integers add_products(Integers sums, Integers weights, int32_t four_inputs) {
        const __m512i inputs = _mm512_set1_epi32(four_inputs) ^ _mm512_set1_epi8(INT8_MIN);
        return Integers(_mm512_dpbusd_epi32(__m512i(sums), inputs, __m512i(weights)));
    }

    static void look_up(const Curve& curve, Integers pieces, Floats& starts, Floats& rises) {
        const auto gather = [&](__m256i eight) {
            return Floats(
                _mm512_mask_i32gather_epi64(__m512i{}, 0xFF, eight, curve.piece, sizeof *curve.piece));
        };
        const Floats low = gather(__m256i(__builtin_shufflevector(pieces, pieces, 0, 1, 2, 3, 4, 5, 6, 7)));
        const Floats high =
            gather(__m256i(__builtin_shufflevector(pieces, pieces, 8, 9, 10, 11, 12, 13, 14, 15)));
        const Integers even{0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
        starts = _mm512_permutex2var_ps(low, __m512i(even), high);
        rises = _mm512_permutex2var_ps(low, __m512i(even + 1), high);
    }

    static void store_bytes(Integers values, int8_t* out) {
        _mm512_mask_cvtepi32_storeu_epi8(out, 0xFFFF, __m512i(values));
    }
};

}  // namespace

const Kernels avx512_kernels = kernels_for<Avx512>;

}  // namespace windrow::formats::network
