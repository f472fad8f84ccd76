#include "number/interval.h"

void dice_interval_init(struct interval *x, mpfr_prec_t bits) {
    mpfr_init2(x->low, bits);
    mpfr_init2(x->high, bits);
    dice_interval_set_ui(x, 0);
}

void dice_interval_clear(struct interval *x) {
    mpfr_clear(x->low);
    mpfr_clear(x->high);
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
