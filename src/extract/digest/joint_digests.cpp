#include "extract/digest/joint_digests.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>

#include <bit>
#include <cmath>
#include <utility>

#include "base/bytes.h"

#define WITH_SHA gnu::target("sha,sse4.1")

namespace windrow::extract {
namespace {

using Constants = std::array<uint32_t, 64>;

uint32_t fraction_bits(long double number) {
    return static_cast<uint32_t>(std::ldexp(number - std::floor(number), 32));
}

/// As RFC 1321 defines them.
const Constants md5_constants = [] {
    Constants sines{};
    for (size_t step = 0; step < sines.size(); ++step)
        sines[step] = fraction_bits(std::fabs(std::sin(step + 1.0L)));
    return sines;
}();

/// As FIPS 180-4 defines them.
const Constants sha256_constants = [] {
    Constants roots{};
    for (size_t number = 2, found = 0; found < roots.size(); ++number) {
        size_t divisor = 2;
        while (number % divisor != 0) ++divisor;
        if (divisor == number) roots[found++] = fraction_bits(std::cbrt(static_cast<long double>(number)));
    }
    return roots;
}();

/// Keeps the compiler from reordering a sum, which would put more of it on the chain.
[[gnu::always_inline]] inline uint32_t settled(uint32_t value) {
    asm("" : "+r"(value));
    return value;
}

struct Md5 {
    template <size_t Step>
    [[gnu::always_inline]] void step(const char* block) {
        constexpr size_t round = Step / 16;
        constexpr std::array<size_t, 4> word = {Step, 5 * Step + 1, 3 * Step + 5, 7 * Step};
        constexpr std::array<int, 16> turns = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
        uint32_t sum = settled(a + md5_constants[Step] + load<uint32_t>(block + word[round] % 16 * 4));
        if (round == 0) sum += d ^ (b & settled(c ^ d));
        if (round == 1) sum = settled(sum + (c & ~d)) + (b & d);
        if (round == 2) sum += b ^ settled(c ^ d);
        if (round == 3) sum += c ^ (b | ~d);
        *this = {d, b + std::rotl(sum, turns[4 * round + Step % 4]), b, c};
    }

    uint32_t a, b, c, d;
};

/// The last sixteen words of a message schedule.
struct Schedule {
    [[gnu::always_inline]] void push(__m128i words) { *this = {second, third, newest, words}; }

    __m128i oldest, second, third, newest;
};

struct Sha1 {
    template <size_t Group>
    [[WITH_SHA, gnu::always_inline]] void four_rounds(const char* block) {
        const __m128i reversed = _mm_set_epi64x(0x0001020304050607, 0x08090A0B0C0D0E0F);
        w.push(Group < 4 ? _mm_shuffle_epi8(load<__m128i>(block + Group % 4 * 16), reversed)
                         : _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(w.oldest, w.second) ^ w.third, w.newest));
        const __m128i words = Group == 0 ? _mm_add_epi32(e, w.newest) : _mm_sha1nexte_epu32(e, w.newest);
        e = abcd;
        abcd = _mm_sha1rnds4_epu32(abcd, words, Group / 5);
    }

    __m128i abcd, e;
    Schedule w;
};

struct Sha256 {
    template <size_t Group>
    [[WITH_SHA, gnu::always_inline]] void four_rounds(const char* block) {
        const __m128i big_endian = _mm_set_epi64x(0x0C0D0E0F08090A0B, 0x0405060700010203);
        const __m128i start =
            _mm_add_epi32(_mm_sha256msg1_epu32(w.oldest, w.second), _mm_alignr_epi8(w.newest, w.third, 4));
        w.push(Group < 4 ? _mm_shuffle_epi8(load<__m128i>(block + Group % 4 * 16), big_endian)
                         : _mm_sha256msg2_epu32(start, w.newest));
        const __m128i words = _mm_add_epi32(
            w.newest, load<__m128i>(reinterpret_cast<const char*>(&sha256_constants[4 * Group])));
        cdgh = _mm_sha256rnds2_epu32(cdgh, abef, words);
        abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32(words, 0x0E));
    }

    __m128i abef, cdgh;
    Schedule w;
};

/// A sixteenth of the work on a block. SHA-1 has twenty groups of rounds, so it does two in every fourth.
template <size_t Part>
[[WITH_SHA, gnu::always_inline]] inline void weave(Md5& md5, Sha1& sha1, Sha256& sha256, const char* block) {
    md5.step<4 * Part>(block);
    md5.step<4 * Part + 1>(block);
    sha256.four_rounds<Part>(block);
    md5.step<4 * Part + 2>(block);
    md5.step<4 * Part + 3>(block);
    sha1.four_rounds<Part + Part / 4>(block);
    if constexpr (Part % 4 == 3) sha1.four_rounds<Part + Part / 4 + 1>(block);
    if constexpr (Part < 15) weave<Part + 1>(md5, sha1, sha256, block);
}

/// The instructions want the first word in the highest lane.
__m128i join_lanes(uint32_t first, uint32_t second, uint32_t third, uint32_t fourth) {
    return std::bit_cast<__m128i>(std::array{fourth, third, second, first});
}

uint32_t lane(__m128i words, size_t number) {
    return std::bit_cast<std::array<uint32_t, 4>>(words)[3 - number];
}

[[WITH_SHA]] void digest_blocks(DigestWords& words, std::string_view blocks) {
    const auto& [m, s, t] = words;
    Md5 md5{m[0], m[1], m[2], m[3]};
    Sha1 sha1{join_lanes(s[0], s[1], s[2], s[3]), join_lanes(s[4], 0, 0, 0)};
    Sha256 sha256{join_lanes(t[0], t[1], t[4], t[5]), join_lanes(t[2], t[3], t[6], t[7])};
    for (const char* block = blocks.begin(); block != blocks.end(); block += digest_block_size) {
        const Md5 old_md5 = md5;
        const Sha1 old_sha1 = sha1;
        const Sha256 old_sha256 = sha256;
        weave<0>(md5, sha1, sha256, block);
        md5 = {md5.a + old_md5.a, md5.b + old_md5.b, md5.c + old_md5.c, md5.d + old_md5.d};
        sha1 = Sha1{_mm_add_epi32(sha1.abcd, old_sha1.abcd), _mm_sha1nexte_epu32(sha1.e, old_sha1.e)};
        sha256 =
            Sha256{_mm_add_epi32(sha256.abef, old_sha256.abef), _mm_add_epi32(sha256.cdgh, old_sha256.cdgh)};
    }
    words = {
        {md5.a, md5.b, md5.c, md5.d},
        {lane(sha1.abcd, 0), lane(sha1.abcd, 1), lane(sha1.abcd, 2), lane(sha1.abcd, 3), lane(sha1.e, 0)},
        {lane(sha256.abef, 0), lane(sha256.abef, 1), lane(sha256.cdgh, 0), lane(sha256.cdgh, 1),
         lane(sha256.abef, 2), lane(sha256.abef, 3), lane(sha256.cdgh, 2), lane(sha256.cdgh, 3)}};
}

}  // namespace

bool can_digest_together() {
    static const bool has_instructions = [] {
        unsigned features = 0;
        unsigned unused = 0;
        return __get_cpuid_count(7, 0, &unused, &features, &unused, &unused) != 0 &&
               (features & bit_SHA) != 0;
    }();
    return has_instructions;
}

void digest_together(DigestWords& words, std::string_view blocks) {
    digest_blocks(words, blocks);
}

}  // namespace windrow::extract

#else

#include <cstdlib>

bool windrow::extract::can_digest_together() {
    return false;
}

void windrow::extract::digest_together(DigestWords& /*words*/, std::string_view /*blocks*/) {
    std::abort();
}

#endif
