/* 64-bit integers beside GMP, MPFR and memory, which take a long or a size_t: 32 bits in
 * WebAssembly. A cast would drop the high bits there, so scripts/check-narrowing forbids it. A
 * count that may be large goes through the _u64 functions below, or through mpfr_set_uj(). */
#ifndef DICE_BASE_INTEGER_H
#define DICE_BASE_INTEGER_H

#include <limits.h>

#include "dicecalc.h"

/* Ends the job as a failed allocation does. */
_Noreturn void dice_out_of_address_space(void);

static inline uint64_t within_unsigned(uint64_t value, uint64_t most) {
    if (value > most)
        dice_out_of_address_space();
    return value;
}

static inline int64_t within_long(int64_t value) {
    if (value < LONG_MIN || value > LONG_MAX)
        dice_out_of_address_space();
    return value;
}

/* For a number of any type that the budget has already bounded: a length, an index, a count of
 * bits. If it does not fit after all, the job runs out of memory, and gives no wrong answer. They
 * cost nothing where a long has 64 bits. */
#define to_size(value) ((size_t)within_unsigned((uint64_t)(value), SIZE_MAX))
#define to_ulong(value) ((unsigned long)within_unsigned((uint64_t)(value), ULONG_MAX))
#define to_long(value) ((long)within_long((int64_t)(value)))

static inline uint64_t magnitude(int64_t value) {
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

/* high - low, which can exceed INT64_MAX. */
static inline uint64_t distance(int64_t low, int64_t high) {
    return (uint64_t)high - (uint64_t)low;
}

/* low + offset, for a result known to fit. */
static inline int64_t offset_by(int64_t low, uint64_t offset) {
    return (int64_t)((uint64_t)low + offset);
}

static inline int64_t min_i64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

/* The sign of a - b, as qsort() wants it. */
static inline int compare_i64(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

/* The least b with value < 2^b. */
static inline unsigned bit_length(uint64_t value) {
    return value == 0 ? 0 : 64 - (unsigned)__builtin_clzll(value);
}

static inline uint64_t gcd_u64(uint64_t a, uint64_t b) {
    while (b != 0) {
        const uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* A step of about share * count that visits each of `count` places once. With a share of the golden
 * ratio, the first few places are spread evenly. */
static inline uint64_t scattering_step(uint64_t count, double share) {
    uint64_t step = (uint64_t)((double)count * share) + 1;
    while (gcd_u64(step, count) != 1)
        step++;
    return step;
}

static inline void set_u64(mpz_t z, uint64_t value) {
    if (value <= ULONG_MAX)
        mpz_set_ui(z, (unsigned long)value);
    else
        mpz_import(z, 1, 1, sizeof value, 0, 0, &value);
}

static inline void set_i64(mpz_t z, int64_t value) {
    set_u64(z, magnitude(value));
    if (value < 0)
        mpz_neg(z, z);
}

/* The low 64 bits of |z|. */
static inline uint64_t get_u64(const mpz_t z) {
    uint64_t value = 0;
    for (mp_size_t i = 0; i * GMP_NUMB_BITS < 64; i++)
        value |= (uint64_t)mpz_getlimbn(z, i) << (i * GMP_NUMB_BITS);
    return value;
}

static inline bool fits_i64(const mpz_t z) {
    const size_t bits = mpz_sizeinbase(z, 2);
    return bits < 64 || (bits == 64 && mpz_sgn(z) < 0 && mpz_scan1(z, 0) == 63);
}

/* z, or the end of the range that it lies beyond. */
static inline int64_t get_i64(const mpz_t z) {
    if (!fits_i64(z))
        return mpz_sgn(z) < 0 ? INT64_MIN : INT64_MAX;
    return (int64_t)(mpz_sgn(z) < 0 ? 0 - get_u64(z) : get_u64(z));
}

static inline double bits_of(const mpz_t z) {
    return (double)mpz_sizeinbase(z, 2);
}

static inline double fraction_bits(const mpq_t value) {
    return bits_of(mpq_numref(value)) + bits_of(mpq_denref(value));
}

static inline bool is_whole(const mpq_t value) {
    return mpz_cmp_ui(mpq_denref(value), 1) == 0;
}

static inline void set_whole(mpq_t value, int64_t number) {
    set_i64(mpq_numref(value), number);
    mpz_set_ui(mpq_denref(value), 1);
}

/* The greatest number of which both are whole multiples; it is never negative. */
static inline void fraction_gcd(mpq_t result, const mpq_t a, const mpq_t b) {
    mpz_gcd(mpq_numref(result), mpq_numref(a), mpq_numref(b));
    mpz_lcm(mpq_denref(result), mpq_denref(a), mpq_denref(b));
}

/* In lowest terms. */
static inline void set_fraction(mpq_t value, const mpz_t numerator, const mpz_t denominator) {
    mpq_set_num(value, numerator);
    mpq_set_den(value, denominator);
    mpq_canonicalize(value);
}

/* Arrays of integers and of fractions, all zero at first. */
mpz_t *dice_integers_new(size_t count);
void dice_integers_free(mpz_t *integers, size_t count);
mpq_t *dice_fractions_new(size_t count);
void dice_fractions_free(mpq_t *fractions, size_t count);

/* z *= factor. */
void dice_multiply_u64(mpz_t z, uint64_t factor);

/* z /= divisor, which divides it. */
void dice_divide_u64(mpz_t z, uint64_t divisor);

/* base^exponent. The caller has afforded a number of that size. */
void dice_power(mpz_t result, const mpz_t base, uint64_t exponent);

/* C(n, k), which is 0 for k > n. The caller has afforded a number of that size. */
void dice_binomial(mpz_t result, uint64_t n, uint64_t k);

#endif
