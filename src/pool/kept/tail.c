#include "pool/kept/tail.h"

#include "number/environment.h"

void dice_tail_init(struct binomial_tail *tail, const mpz_t w, const mpz_t later, uint64_t d) {
    tail->d = tail->m = d;
    mpz_inits(tail->ways, tail->excess, tail->both, NULL);
    mpz_init_set(tail->w, w);
    mpz_add(tail->both, w, later);
    dice_power(tail->ways, tail->both, d);
    dice_power(tail->excess, later, d + 1);
}

void dice_tail_next(struct binomial_tail *tail) {
    tail->m++;
    mpz_mul(tail->ways, tail->ways, tail->both);
    mpz_sub(tail->ways, tail->ways, tail->excess);
    if (mpz_cmp_ui(tail->w, 1) != 0)
        mpz_mul(tail->excess, tail->excess, tail->w);
    dice_multiply_u64(tail->excess, tail->m);
    dice_divide_u64(tail->excess, tail->m - tail->d);
}

void dice_tail_clear(struct binomial_tail *tail) {
    mpz_clears(tail->ways, tail->excess, tail->w, tail->both, NULL);
}

static void set_exact_tails(struct slice to, size_t count, const mpz_t w, const mpz_t later,
                            uint64_t d) {
    struct binomial_tail tail;
    dice_tail_init(&tail, w, later, d);
    for (; count > 0; count--, to.start++) {
        dice_tail_next(&tail);
        dice_slice_set(to, tail.ways);
    }
    dice_tail_clear(&tail);
}

/* The recurrence cancels. But each step is off by less than 8 m roundings of (w + L)^m, and W(m) is
 * at least w^(m-d) (w + L)^d. So with these bits, W(m) is off by less than one rounding of the
 * arithmetic, even once it is whole. `share_bits` is above log2((w + L) / w). */
static double precision_for(struct number_system arithmetic, double count, double d,
                            double share_bits) {
    enum { GUARD_BITS = 8 };
    return (double)arithmetic.precision + count * share_bits + 2 * log2(count + d) + GUARD_BITS;
}

static void set_rounded_tails(struct slice to, size_t count, const mpz_t w, const mpz_t later,
                              uint64_t d, double precision) {
    const struct environment host = enter_mpfr();
    mpfr_t ways, excess, both;
    mpfr_inits2(to_long(precision), ways, excess, both, NULL);
    mpz_t whole;
    mpz_init(whole);
    mpz_add(whole, w, later);
    mpfr_set_z(both, whole, MPFR_RNDN);
    mpfr_pow_ui(ways, both, to_ulong(d), MPFR_RNDN);
    mpfr_set_z(excess, later, MPFR_RNDN);
    mpfr_pow_ui(excess, excess, to_ulong(d + 1), MPFR_RNDN);
    for (uint64_t m = d + 1; m <= d + count; m++, to.start++) {
        mpfr_fms(ways, ways, both, excess, MPFR_RNDN);
        mpfr_get_z(whole, ways, MPFR_RNDN);
        dice_slice_set(to, whole);
        mpfr_mul_z(excess, excess, w, MPFR_RNDN);
        mpfr_mul_ui(excess, excess, to_ulong(m), MPFR_RNDN);
        mpfr_div_ui(excess, excess, to_ulong(m - d), MPFR_RNDN);
    }
    to.vector->roundings = fmax(to.vector->roundings, 2);
    mpz_clear(whole);
    mpfr_clears(ways, excess, both, NULL);
    leave_mpfr(host);
}

static double exact_seconds(double count, double d, double die_bits) {
    return tail_seconds(count, (count + d) * die_bits, die_bits);
}

double dice_tails_seconds(struct number_system arithmetic, double count, double d,
                          double die_bits) {
    const double precision = precision_for(arithmetic, count, d, die_bits + 2);
    const double product = MPFR_SECONDS + dice_product_seconds(precision, precision);
    const double rounded =
        (4 * count + 2 * log2(d + 2) + 8) * product + count * pass_seconds((count + d) * die_bits);
    return fmin(exact_seconds(count, d, die_bits),
                is_rounded(arithmetic) && count + d < UINT32_MAX ? rounded : INFINITY);
}

double dice_set_tails(struct slice to, size_t count, const mpz_t w, const mpz_t later, uint64_t d) {
    const struct number_system arithmetic = to.vector->arithmetic;
    const double die_bits = fmax(bits_of(w), bits_of(later));
    const double seconds = dice_tails_seconds(arithmetic, (double)count, (double)d, die_bits);
    if (seconds < exact_seconds((double)count, (double)d, die_bits))
        set_rounded_tails(
            to, count, w, later, d,
            precision_for(arithmetic, (double)count, (double)d, die_bits + 2 - bits_of(w)));
    else
        set_exact_tails(to, count, w, later, d);
    return seconds;
}
