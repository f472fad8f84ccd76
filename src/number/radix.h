/* Natural numbers in radix 10^12.
 *
 * Converting GMP's binary to decimal is nearly the whole cost of a big exact table. The dice
 * recurrence only multiplies and divides by small numbers, so it can run in a decimal radix, where
 * printing takes linear time. Beyond RADIX_MAX_FACTOR, callers use GMP instead. */
#ifndef DICE_NUMBER_RADIX_H
#define DICE_NUMBER_RADIX_H

#include "base/text.h"
#include "number/interval.h"

#define RADIX INT64_C(1000000000000)
enum { RADIX_DIGITS = 12, RADIX_MAX_FACTOR = 3000000 };

/* {0} is zero. */
struct radix {
    int64_t *limbs; /* least significant first, each in 0..RADIX-1 */
    size_t length;  /* without leading zeros */
};

/* (a x - b y + c z) / d. All are at least 0; d >= 1; a + c, b and d are at most
 * RADIX_MAX_FACTOR. */
struct radix_step {
    int64_t a, b, c, d;
};

/* Applies the step to `width` limbs of x, y and z, and returns the result's length. The result
 * must be a natural number that fits that width. `out` may be any of the inputs. */
size_t dice_radix_step(int64_t *out, const int64_t *x, const int64_t *y, const int64_t *z,
                       size_t width, struct radix_step step);

void dice_radix_set(struct radix *x, const int64_t *limbs, size_t length);
void dice_radix_set_z(struct radix *x, const mpz_t value);
void dice_radix_free(struct radix *x);

/* x += sign * y, for a sign of 1 or -1. The result is not negative. */
void dice_radix_add(struct radix *x, const struct radix *y, int64_t sign);

/* x /= divisor, which divides it and is at most RADIX_MAX_FACTOR. */
void dice_radix_divide(struct radix *x, int64_t divisor);

void dice_radix_get_z(mpz_t value, const struct radix *x);

/* Bounds x from its leading limbs. `power` is scratch. */
void dice_radix_bounds(struct interval *bounds, struct interval *power, const struct radix *x);

void dice_radix_put(struct text *out, const struct radix *x);

#endif
