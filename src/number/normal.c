#include "number/normal.h"

#include "base/integer.h"
#include "number/decimal.h"

/* Sets `square` to (sum + half/2 - mean)^2 / (2 variance), and returns the deviation's sign. */
static int deviation(mpq_t square, const struct normal *normal, int64_t sum, long half) {
    mpq_set_si(square, half, 2);
    mpz_t whole;
    mpz_init(whole);
    set_i64(whole, sum);
    mpz_addmul_ui(mpq_numref(square), whole, 2);
    mpz_clear(whole);
    mpq_sub(square, square, normal->mean);
    const int sign = mpq_sgn(square);
    mpq_mul(square, square, square);
    mpq_div(square, square, normal->variance);
    mpq_div_2exp(square, square, 1);
    return sign;
}

bool dice_normal_reaches(const struct normal *normal, int64_t sum) {
    mpq_t square;
    mpq_init(square);
    bool reaches = true;
    for (long half = -1; half <= 1; half += 2) {
        deviation(square, normal, sum, half);
        reaches = reaches && mpq_cmp_si(square, mpfr_get_emax_max() / 4, 1) < 0;
    }
    mpq_clear(square);
    return reaches;
}

double dice_normal_seconds(struct precision precision) {
    const double bits = (double)precision.count / DIGITS_PER_BIT + 128;
    return 8 * bits * (1e-7 + 6 * dice_product_seconds(bits, bits));
}

/* Bounds the mass beyond one end of the event, on the side away from the mean, and returns the
 * side: -1 below the mean, 1 otherwise. An open end has no mass beyond it. */
static int outer_tail(struct interval *tail, const struct normal *normal, bool closed, int64_t sum,
                      long half) {
    if (!closed)
        return (int)half;
    mpq_t square;
    mpq_init(square);
    const int sign = deviation(square, normal, sum, half);
    /* erfc falls, so the larger argument gives the lower bound. */
    mpfr_set_q(tail->low, square, MPFR_RNDU);
    mpfr_sqrt(tail->low, tail->low, MPFR_RNDU);
    mpfr_erfc(tail->low, tail->low, MPFR_RNDD);
    mpfr_div_2ui(tail->low, tail->low, 1, MPFR_RNDD);
    mpfr_set_q(tail->high, square, MPFR_RNDD);
    mpfr_sqrt(tail->high, tail->high, MPFR_RNDD);
    mpfr_erfc(tail->high, tail->high, MPFR_RNDU);
    mpfr_div_2ui(tail->high, tail->high, 1, MPFR_RNDU);
    mpq_clear(square);
    return sign < 0 ? -1 : 1;
}

static void subtract(struct interval *x, const struct interval *a, const struct interval *b) {
    mpfr_sub(x->low, a->low, b->high, MPFR_RNDD);
    mpfr_sub(x->high, a->high, b->low, MPFR_RNDU);
}

/* Works from the tails, so that a far one keeps its relative accuracy. */
static bool try_at(struct text *out, const struct normal *normal, struct event event,
                   struct decimal_writer *writer, mpfr_prec_t bits) {
    struct interval left, right, mass;
    dice_interval_init(&left, bits);
    dice_interval_init(&right, bits);
    dice_interval_init(&mass, bits);
    const int left_side = outer_tail(&left, normal, event.has_low, event.low, -1);
    const int right_side = outer_tail(&right, normal, event.has_high, event.high, 1);
    if (left_side > 0) {
        subtract(&mass, &left, &right);
    } else if (right_side < 0) {
        subtract(&mass, &right, &left);
    } else {
        dice_interval_set_ui(&mass, 1);
        subtract(&mass, &mass, &left);
        subtract(&mass, &mass, &right);
    }
    dice_decimal_widen(writer, bits);
    const bool settled = dice_decimal_bounded(out, writer, &mass, 0);
    dice_interval_clear(&left);
    dice_interval_clear(&right);
    dice_interval_clear(&mass);
    return settled;
}

void dice_normal_put(struct text *out, const struct normal *normal, struct event event,
                     struct precision precision) {
    const mpfr_exp_t old_min = mpfr_get_emin();
    const mpfr_exp_t old_max = mpfr_get_emax();
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_set_emax(mpfr_get_emax_max());
    struct decimal_writer writer;
    dice_decimal_init(&writer, precision);
    /* The masses 1/2 and 1 come out exact; more precision separates any other from a decimal. */
    mpfr_prec_t bits = dice_decimal_bits(precision);
    while (!try_at(out, normal, event, &writer, bits))
        bits *= 2;
    dice_decimal_clear(&writer);
    mpfr_set_emin(old_min);
    mpfr_set_emax(old_max);
}
