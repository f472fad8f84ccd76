#include "sums/moments.h"

void dice_dist_moment(mpq_t value, const struct dist *dist, unsigned order) {
    struct raw_moments powers;
    dice_moments_init(&powers);
    dice_moments_of_dist(&powers, order, dist);
    dice_central_moment(value, &powers, order);
    dice_moments_clear(&powers);
}

struct cost dice_dist_moment_cost(const struct dist *dist, unsigned order) {
    /* Each power takes a pass over the rows and a few gcds. */
    const double bits = bits_of(dist->total);
    struct cost cost = dice_number_cost(order * bits);
    cost.seconds = order * (40 * cost.seconds + 4 * (double)dist->length * pass_seconds(bits));
    return cost;
}

/* Encloses sum / total to so many bits. */
static void enclose_ratio(struct bounds *ratio, const mpz_t sum, const mpz_t total,
                          mpfr_prec_t bits) {
    const unsigned long shift = to_ulong(fmax(0, (double)bits + bits_of(total) - bits_of(sum)));
    mpz_t quotient, rest;
    mpz_inits(quotient, rest, NULL);
    mpz_mul_2exp(quotient, sum, shift);
    mpz_fdiv_qr(quotient, rest, quotient, total);
    mpq_set_z(ratio->low, quotient);
    mpq_set_z(ratio->high, quotient);
    mpz_add_ui(mpq_numref(ratio->high), quotient, mpz_sgn(rest) != 0);
    mpq_div_2exp(ratio->low, ratio->low, shift);
    mpq_div_2exp(ratio->high, ratio->high, shift);
    mpz_clears(quotient, rest, NULL);
}

/* The binomial expansion about the mode, by Horner's rule in minus the mean. A roll that nearly
 * always has its mode then loses no bits. */
void dice_enclose_dist_moment(struct bounds *moment, const struct dist *dist, unsigned order,
                              mpfr_prec_t bits) {
    const int64_t mode = dice_dist_mode(dist);
    mpz_t *sums = dice_power_sums(dist, mode, order);
    struct bounds mean, term;
    dice_bounds_init(&mean);
    dice_bounds_init(&term);
    enclose_ratio(&mean, sums[1], dist->total, bits);
    set_whole(term.low, order == 1 ? mode : 1);
    dice_bounds_set_q(moment, term.low);
    if (order == 1) {
        mpq_add(moment->low, moment->low, mean.low);
        mpq_add(moment->high, moment->high, mean.high);
    }
    for (unsigned k = 1; order > 1 && k <= order; k++) {
        mpz_mul_si(sums[k], sums[k], dice_small_binomial(order, k));
        enclose_ratio(&term, sums[k], dist->total, bits);
        dice_bounds_multiply(moment, moment, &mean);
        dice_bounds_subtract(moment, &term, moment);
    }
    dice_bounds_clear(&mean);
    dice_bounds_clear(&term);
    dice_integers_free(sums, order + 1);
}

/* With s sides: (s + 1) / 2, (s^2 - 1) / 12, 0 and -(s^4 - 1) / 120. */
static void fair_cumulant(mpq_t value, uint64_t sides, unsigned order) {
    static const long divisors[] = {0, 2, 12, 0, -120};
    mpq_set_ui(value, 0, 1);
    if (divisors[order] == 0)
        return;
    set_u64(mpq_numref(value), sides);
    mpz_pow_ui(mpq_numref(value), mpq_numref(value), order);
    if (order == 1)
        mpz_add_ui(mpq_numref(value), mpq_numref(value), 1);
    else
        mpz_sub_ui(mpq_numref(value), mpq_numref(value), 1);
    mpz_set_si(mpq_denref(value), divisors[order]);
    mpq_canonicalize(value);
}

/* The fourth moment is the fourth cumulant plus three times the square of the variance. */
static void dist_cumulant(mpq_t value, const struct dist *die, unsigned order) {
    dice_dist_moment(value, die, order);
    if (order != HIGHEST_ORDER)
        return;
    mpq_t variance;
    mpq_init(variance);
    dice_dist_moment(variance, die, 2);
    dice_add_product(value, variance, variance, -3);
    mpq_clear(variance);
}

/* Cumulants add over independent dice. */
static void terms_cumulant(mpq_t value, const struct term *terms, size_t count, unsigned order) {
    mpq_t one, factor;
    mpq_inits(one, factor, NULL);
    mpq_set_ui(value, 0, 1);
    for (const struct term *term = terms; term < terms + count; term++) {
        if (term->die)
            dist_cumulant(one, term->die, order);
        else
            fair_cumulant(one, term->sides, order);
        set_i64(mpq_numref(factor), term->scale);
        mpz_pow_ui(mpq_numref(factor), mpq_numref(factor), order);
        dice_multiply_u64(mpq_numref(factor), term->count);
        mpq_mul(one, one, factor);
        mpq_add(value, value, one);
    }
    mpq_clears(one, factor, NULL);
}

void dice_terms_moment(mpq_t value, const struct term *terms, size_t count, unsigned order) {
    terms_cumulant(value, terms, count, order);
    if (order != HIGHEST_ORDER)
        return;
    mpq_t variance;
    mpq_init(variance);
    terms_cumulant(variance, terms, count, 2);
    dice_add_product(value, variance, variance, 3);
    mpq_clear(variance);
}
