/* Proven bounds on a number that is not negative. If the bounds are equal, they are the number;
 * otherwise it lies strictly between them. Directed rounding keeps that so. */
#ifndef DICE_NUMBER_INTERVAL_H
#define DICE_NUMBER_INTERVAL_H

#include "dicecalc.h"

#include <mpfr.h>

struct interval {
    mpfr_t low, high;
};

/* The interval starts as exactly 0. */
void dice_interval_init(struct interval *x, mpfr_prec_t bits);
void dice_interval_clear(struct interval *x);

struct interval *dice_intervals_new(size_t count, mpfr_prec_t bits);
void dice_intervals_free(struct interval *intervals, size_t count);

void dice_interval_set(struct interval *x, const struct interval *a);
void dice_interval_set_ui(struct interval *x, unsigned long value);
void dice_interval_set_z(struct interval *x, const mpz_t value);
void dice_interval_set_ratio(struct interval *x, const mpz_t numerator, const mpz_t denominator);
void dice_interval_set_power_of_ten(struct interval *x, long exponent);

/* For a number known to be below 1: brings the high end down to that. */
void dice_interval_cap(struct interval *x);

/* Whether the number is not 0, but so small that its reciprocal may pass the exponent range. */
bool dice_interval_underflows(const struct interval *x);

/* The result may be `a`, but not `b`. */
void dice_interval_add(struct interval *x, const struct interval *a, const struct interval *b);
void dice_interval_multiply(struct interval *x, const struct interval *a, const struct interval *b);
void dice_interval_divide(struct interval *x, const struct interval *a, const struct interval *b);

/* a * up / down, for positive integers. */
void dice_interval_scale(struct interval *x, const struct interval *a, const mpz_t up,
                         const mpz_t down);

/* a^count, and 1 + a + ... + a^(count - 1), for a count of at least 1. The result is not `a`. */
void dice_interval_power(struct interval *x, const struct interval *a, uint64_t count);
void dice_interval_geometric(struct interval *x, const struct interval *a, uint64_t count);

/* Whether the bounds differ by at most 2^-bits of the lower. */
bool dice_interval_is_tight(const struct interval *x, mpfr_prec_t bits);

/* At least (high - low) / low, which is at least log(high / low). */
double dice_interval_relative_width(const struct interval *x);

/* Whether a number of this size, and its reciprocal, fit MPFR's exponents even with a 32-bit long.
 */
static inline bool interval_can_hold(double bits) {
    return bits < 1e9;
}

#endif
