#include "number/digits.h"

#include <string.h>

#define TENS(t) t "0" t "1" t "2" t "3" t "4" t "5" t "6" t "7" t "8" t "9"
static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5") TENS("6")
    TENS("7") TENS("8") TENS("9");

static inline void put_six(char *out, uint32_t value) {
    memcpy(out, pairs + 2 * (size_t)(value / 10000), 2);
    memcpy(out + 2, pairs + 2 * (size_t)(value / 100 % 100), 2);
    memcpy(out + 4, pairs + 2 * (size_t)(value % 100), 2);
}

void dice_digits_portable(char *out, const int64_t *limbs, size_t count) {
    for (; count > 0; out += 12) {
        const uint64_t limb = (uint64_t)limbs[--count];
        put_six(out, (uint32_t)(limb / 1000000));
        put_six(out + 6, (uint32_t)(limb % 1000000));
    }
}

#if defined(__x86_64__) && defined(__GNUC__)

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

/* Each division is floor(x m / 2^k) with m = ceil(2^k / d), which is floor(x / d) whenever
 * x (m d - 2^k) < 2^k. The compiler checks that for the largest x. */
#define RECIPROCAL(d, k) ((INT64_C(1) << (k)) / (d) + 1)
#define IS_EXACT(d, k, limit) ((limit) * (RECIPROCAL(d, k) * (d) - (INT64_C(1) << (k))) >> (k) == 0)
_Static_assert(IS_EXACT(390625, 50, INT64_C(1000000000000) >> 8), "10^8 is 2^8 * 390625");
_Static_assert(IS_EXACT(10000, 45, 100000000), "eight digits into fours");
_Static_assert(IS_EXACT(100, 19, 10000), "four digits into pairs");
_Static_assert(IS_EXACT(10, 16, 100), "pairs into digits");

/* Each 64-bit lane becomes three 16-bit groups of four digits, the leading group first. */
AVX2 static inline __m256i split_into_fours(__m256i limbs) {
    const __m256i top = _mm256_srli_epi64(
        _mm256_mul_epu32(_mm256_srli_epi64(limbs, 8), _mm256_set1_epi64x(RECIPROCAL(390625, 50))),
        50);
    const __m256i rest =
        _mm256_sub_epi64(limbs, _mm256_mul_epu32(top, _mm256_set1_epi64x(100000000)));
    const __m256i middle =
        _mm256_srli_epi64(_mm256_mul_epu32(rest, _mm256_set1_epi64x(RECIPROCAL(10000, 45))), 45);
    const __m256i last =
        _mm256_sub_epi64(rest, _mm256_mul_epu32(middle, _mm256_set1_epi64x(10000)));
    return _mm256_or_si256(_mm256_or_si256(top, _mm256_slli_epi64(middle, 16)),
                           _mm256_slli_epi64(last, 32));
}

/* Each 16-bit lane, below 100, becomes its two characters. */
AVX2 static inline __m256i spell_pairs(__m256i values) {
    const __m256i tens = _mm256_mulhi_epu16(values, _mm256_set1_epi16(RECIPROCAL(10, 16)));
    const __m256i ones = _mm256_sub_epi16(values, _mm256_mullo_epi16(tens, _mm256_set1_epi16(10)));
    return _mm256_or_si256(_mm256_or_si256(tens, _mm256_slli_epi16(ones, 8)),
                           _mm256_set1_epi8('0'));
}

AVX2 static void digits_avx2(char *out, const int64_t *limbs, size_t count) {
    for (; count >= 4; count -= 4, out += 48) {
        const __m256i fours = split_into_fours(_mm256_loadu_si256((const void *)&limbs[count - 4]));
        const __m256i high =
            _mm256_srli_epi16(_mm256_mulhi_epu16(fours, _mm256_set1_epi16(RECIPROCAL(100, 19))), 3);
        const __m256i low =
            _mm256_sub_epi16(fours, _mm256_mullo_epi16(high, _mm256_set1_epi16(100)));
        const __m256i even = spell_pairs(_mm256_unpacklo_epi16(high, low));
        const __m256i odd = spell_pairs(_mm256_unpackhi_epi16(high, low));
        /* Each store's four spare bytes are overwritten by the next. */
        _mm_storeu_si128((void *)out, _mm256_extracti128_si256(odd, 1));
        _mm_storeu_si128((void *)(out + 12), _mm256_extracti128_si256(even, 1));
        _mm_storeu_si128((void *)(out + 24), _mm256_castsi256_si128(odd));
        _mm_storeu_si128((void *)(out + 36), _mm256_castsi256_si128(even));
    }
    _mm256_zeroupper();
    dice_digits_portable(out, limbs, count);
}

void dice_digits(char *out, const int64_t *limbs, size_t count) {
    if (__builtin_cpu_supports("avx2"))
        digits_avx2(out, limbs, count);
    else
        dice_digits_portable(out, limbs, count);
}

#else

void dice_digits(char *out, const int64_t *limbs, size_t count) {
    dice_digits_portable(out, limbs, count);
}

#endif
