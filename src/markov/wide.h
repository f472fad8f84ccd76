/* Numbers that are not negative, with a mantissa of two words and an exponent of their own. Each
 * function rounds down, by a factor above exp(-2^(2 - WIDE_PRECISION)). */
#ifndef DICE_MARKOV_WIDE_H
#define DICE_MARKOV_WIDE_H

#include "markov/factors.h"

enum { WIDE_BITS = 2 * RESIDUE_BITS, WIDE_PRECISION = WIDE_BITS - 4 };

/* mantissa 2^(exponent - WIDE_BITS). The mantissa has its top bit set, or is 0. */
struct wide_float {
    wide_residue mantissa;
    int64_t exponent;
};

#define WIDE_ONE ((struct wide_float){(wide_residue)1 << (WIDE_BITS - 1), 1})

static inline void wide_mantissa(mpz_t mantissa, struct wide_float a) {
    mpz_import(mantissa, 1, 1, sizeof a.mantissa, 0, 0, &a.mantissa);
}

/* For a mantissa that lacks one bit at most. */
static inline struct wide_float wide_normal(wide_residue mantissa, int64_t exponent) {
    const bool is_full = mantissa >> (WIDE_BITS - 1);
    return (struct wide_float){is_full ? mantissa : mantissa << 1, exponent - !is_full};
}

/* It drops under 2 of at least 2^(WIDE_BITS - 2). */
static inline struct wide_float wide_sum(struct wide_float a, struct wide_float b) {
    if (a.mantissa == 0 || b.mantissa == 0)
        return a.mantissa == 0 ? b : a;
    const struct wide_float large = a.exponent > b.exponent ? a : b;
    const struct wide_float small = a.exponent > b.exponent ? b : a;
    const int64_t shift = large.exponent - small.exponent + 1;
    return wide_normal((large.mantissa >> 1) + (shift < WIDE_BITS ? small.mantissa >> shift : 0),
                       large.exponent + 1);
}

/* It drops under 3 of at least as much. */
static inline struct wide_float wide_product(struct wide_float a, struct wide_float b) {
    const wide_residue a_high = a.mantissa >> RESIDUE_BITS;
    const wide_residue b_high = b.mantissa >> RESIDUE_BITS;
    return wide_normal(a_high * b_high + (a_high * (residue)b.mantissa >> RESIDUE_BITS) +
                           (b_high * (residue)a.mantissa >> RESIDUE_BITS),
                       a.exponent + b.exponent);
}

/* Of two numbers above 0. */
static inline struct wide_float wide_ratio(const mpz_t numerator, const mpz_t denominator,
                                           mpz_t scratch) {
    const int64_t exponent =
        (int64_t)mpz_sizeinbase(numerator, 2) - (int64_t)mpz_sizeinbase(denominator, 2) + 1;
    (exponent <= WIDE_BITS ? mpz_mul_2exp : mpz_tdiv_q_2exp)(
        scratch, numerator, to_ulong(magnitude(WIDE_BITS - exponent)));
    mpz_tdiv_q(scratch, scratch, denominator);
    wide_residue mantissa = 0;
    mpz_export(&mantissa, NULL, 1, sizeof mantissa, 0, 0, scratch);
    return wide_normal(mantissa, exponent);
}

/* Of a number above 0. */
static inline struct wide_float wide_reciprocal(struct wide_float a, mpz_t scratch[2]) {
    const mp_limb_t limb = 1;
    mpz_t one;
    wide_mantissa(scratch[1], a);
    struct wide_float result = wide_ratio(mpz_roinit_n(one, &limb, 1), scratch[1], scratch[0]);
    result.exponent += WIDE_BITS - a.exponent;
    return result;
}

#endif
