#include "number/interval.h"

#include <float.h>

#include "base/integer.h"
#include "base/memory.h"
#include "number/tuning.h"

void dice_interval_init(struct interval *x, mpfr_prec_t bits) {
    mpfr_init2(x->low, bits);
    mpfr_init2(x->high, bits);
    dice_interval_set_ui(x, 0);
}

void dice_interval_clear(struct interval *x) {
    mpfr_clear(x->low);
    mpfr_clear(x->high);
}

struct interval *dice_intervals_new(size_t count, mpfr_prec_t bits) {
    struct interval *intervals = dice_resize(NULL, count, sizeof *intervals);
    for (size_t i = 0; i < count; i++)
        dice_interval_init(&intervals[i], bits);
    return intervals;
}

void dice_intervals_free(struct interval *intervals, size_t count) {
    for (size_t i = 0; i < count; i++)
        dice_interval_clear(&intervals[i]);
    dice_free(intervals);
}

void dice_interval_set(struct interval *x, const struct interval *a) {
    mpfr_set(x->low, a->low, MPFR_RNDD);
    mpfr_set(x->high, a->high, MPFR_RNDU);
}

void dice_interval_set_ui(struct interval *x, unsigned long value) {
    mpfr_set_ui(x->low, value, MPFR_RNDD);
    mpfr_set_ui(x->high, value, MPFR_RNDU);
}

/* Completes an interval whose low end was just rounded down, with this ternary value. */
static void set_high_from_low(struct interval *x, int inexact) {
    mpfr_set(x->high, x->low, MPFR_RNDU);
    if (inexact)
        mpfr_nextabove(x->high);
}

void dice_interval_set_z(struct interval *x, const mpz_t value) {
    set_high_from_low(x, mpfr_set_z(x->low, value, MPFR_RNDD));
}

/* A quotient with more bits than the bounds, and whether it is exact, settle both. */
static void set_short_ratio(struct interval *x, const mpz_t numerator, const mpz_t denominator) {
    const long shift =
        mpfr_get_prec(x->low) +
        (long)(mpz_size(denominator) - min_size(mpz_size(numerator), mpz_size(denominator)) + 1) *
            GMP_NUMB_BITS;
    mpz_t quotient, rest;
    mpz_inits(quotient, rest, NULL);
    mpz_mul_2exp(rest, numerator, (mp_bitcnt_t)shift);
    mpz_tdiv_qr(quotient, rest, rest, denominator);
    set_high_from_low(x, mpfr_set_z_2exp(x->low, quotient, -shift, MPFR_RNDD) || mpz_sgn(rest));
    mpz_clears(quotient, rest, NULL);
}

void dice_interval_set_ratio(struct interval *x, const mpz_t numerator, const mpz_t denominator) {
    if (max_size(mpz_size(numerator), mpz_size(denominator)) * GMP_NUMB_BITS <= SHORT_RATIO_BITS) {
        set_short_ratio(x, numerator, denominator);
        return;
    }
    struct interval divisor;
    dice_interval_init(&divisor, mpfr_get_prec(x->low));
    dice_interval_set_z(&divisor, denominator);
    dice_interval_set_z(x, numerator);
    dice_interval_divide(x, x, &divisor);
    dice_interval_clear(&divisor);
}

void dice_interval_cap(struct interval *x) {
    if (mpfr_cmp_ui(x->high, 1) > 0)
        mpfr_set_ui(x->high, 1, MPFR_RNDU);
}

bool dice_interval_underflows(const struct interval *x) {
    return mpfr_regular_p(x->high) &&
           mpfr_get_exp(x->high) < mpfr_get_emin() + 2 * mpfr_get_prec(x->high) + 64;
}

void dice_interval_set_power_of_ten(struct interval *x, long exponent) {
    mpfr_set_ui(x->high, 10, MPFR_RNDN);
    set_high_from_low(x, mpfr_pow_si(x->low, x->high, exponent, MPFR_RNDD));
}

void dice_interval_add(struct interval *x, const struct interval *a, const struct interval *b) {
    mpfr_add(x->low, a->low, b->low, MPFR_RNDD);
    mpfr_add(x->high, a->high, b->high, MPFR_RNDU);
}

void dice_interval_multiply(struct interval *x, const struct interval *a,
                            const struct interval *b) {
    mpfr_mul(x->low, a->low, b->low, MPFR_RNDD);
    mpfr_mul(x->high, a->high, b->high, MPFR_RNDU);
}

void dice_interval_divide(struct interval *x, const struct interval *a, const struct interval *b) {
    mpfr_div(x->low, a->low, b->high, MPFR_RNDD);
    mpfr_div(x->high, a->high, b->low, MPFR_RNDU);
}

static void scale_end(mpfr_t x, const mpfr_t a, const mpz_t up, const mpz_t down,
                      mpfr_rnd_t rounding) {
    if (mpz_fits_ulong_p(up) && mpz_fits_ulong_p(down)) {
        mpfr_mul_ui(x, a, mpz_get_ui(up), rounding);
        mpfr_div_ui(x, x, mpz_get_ui(down), rounding);
    } else {
        mpfr_mul_z(x, a, up, rounding);
        mpfr_div_z(x, x, down, rounding);
    }
}

void dice_interval_scale(struct interval *x, const struct interval *a, const mpz_t up,
                         const mpz_t down) {
    scale_end(x->low, a->low, up, down, MPFR_RNDD);
    scale_end(x->high, a->high, up, down, MPFR_RNDU);
}

void dice_interval_power(struct interval *x, const struct interval *a, uint64_t count) {
    if (count == 1) {
        dice_interval_set(x, a);
        return;
    }
    dice_interval_power(x, a, count / 2);
    mpfr_sqr(x->low, x->low, MPFR_RNDD);
    mpfr_sqr(x->high, x->high, MPFR_RNDU);
    if (count % 2 == 1)
        dice_interval_multiply(x, x, a);
}

/* One end of the series and of a^count, by doubling, since the closed form cancels near 1. */
static void geometric_end(mpfr_t sum, mpfr_t power, const mpfr_t a, uint64_t count,
                          mpfr_rnd_t rounding) {
    if (count == 1) {
        mpfr_set_ui(sum, 1, rounding);
        mpfr_set(power, a, rounding);
        return;
    }
    geometric_end(sum, power, a, count / 2, rounding);
    mpfr_fma(sum, sum, power, sum, rounding);
    mpfr_sqr(power, power, rounding);
    if (count % 2 == 1) {
        mpfr_add(sum, sum, power, rounding);
        mpfr_mul(power, power, a, rounding);
    }
}

void dice_interval_geometric(struct interval *x, const struct interval *a, uint64_t count) {
    mpfr_t power;
    mpfr_init2(power, mpfr_get_prec(x->low));
    geometric_end(x->low, power, a->low, count, MPFR_RNDD);
    geometric_end(x->high, power, a->high, count, MPFR_RNDU);
    mpfr_clear(power);
}

bool dice_interval_is_tight(const struct interval *x, mpfr_prec_t bits) {
    MPFR_DECL_INIT(width, 32);
    mpfr_sub(width, x->high, x->low, MPFR_RNDU);
    mpfr_mul_2si(width, width, bits, MPFR_RNDU);
    return mpfr_lessequal_p(width, x->low) != 0;
}

double dice_interval_relative_width(const struct interval *x) {
    MPFR_DECL_INIT(width, DBL_MANT_DIG);
    mpfr_sub(width, x->high, x->low, MPFR_RNDU);
    mpfr_div(width, width, x->low, MPFR_RNDU);
    return mpfr_get_d(width, MPFR_RNDU);
}
