#include "sums/raw_moments.h"

void dice_moments_init(struct raw_moments *powers) {
    for (unsigned k = 0; k <= HIGHEST_ORDER; k++)
        mpq_init(powers->of[k]);
}

void dice_moments_clear(struct raw_moments *powers) {
    for (unsigned k = 0; k <= HIGHEST_ORDER; k++)
        mpq_clear(powers->of[k]);
}

void dice_add_product(mpq_t sum, const mpq_t a, const mpq_t b, long n) {
    mpq_t term;
    mpq_init(term);
    mpq_set_si(term, n, 1);
    mpq_mul(term, term, a);
    mpq_mul(term, term, b);
    mpq_add(sum, sum, term);
    mpq_clear(term);
}

long dice_small_binomial(unsigned n, unsigned k) {
    return k == 0 ? 1 : dice_small_binomial(n - 1, k - 1) * (long)n / (long)k;
}

mpz_t *dice_power_sums(const struct dist *dist, int64_t centre, unsigned order) {
    mpz_t *sums = dice_integers_new(order + 1);
    mpz_t power, offset, origin;
    mpz_inits(power, offset, origin, NULL);
    set_i64(origin, centre);
    mpz_set(sums[0], dist->total);
    for (size_t row = 0; row < dist->length; row++) {
        set_i64(offset, dist->outcomes[row]);
        mpz_sub(offset, offset, origin);
        mpz_set_ui(power, 1);
        for (unsigned k = 1; k <= order; k++) {
            mpz_mul(power, power, offset);
            mpz_addmul(sums[k], power, dist->weights[row]);
        }
    }
    mpz_clears(power, offset, origin, NULL);
    return sums;
}

void dice_moments_of_dist(struct raw_moments *powers, unsigned order, const struct dist *dist) {
    mpz_t *sums = dice_power_sums(dist, 0, order);
    for (unsigned k = 0; k <= order; k++) {
        mpq_set_ui(powers->of[k], k == 0 && dist->length > 0, 1);
        if (k > 0 && dist->length > 0)
            set_fraction(powers->of[k], sums[k], dist->total);
    }
    dice_integers_free(sums, order + 1);
}

void dice_central_moment(mpq_t moment, const struct raw_moments *powers, unsigned order) {
    if (order == 1) {
        mpq_set(moment, powers->of[1]);
        return;
    }
    /* The binomial expansion of (outcome - mean)^order, by Horner's rule in minus the mean. */
    mpq_set_ui(moment, 1, 1);
    for (unsigned k = 1; k <= order; k++) {
        mpq_mul(moment, moment, powers->of[1]);
        mpq_neg(moment, moment);
        dice_add_product(moment, powers->of[k], powers->of[0], dice_small_binomial(order, k));
    }
}

/* The higher orders go first, since they use the lower. */
void dice_moments_add(struct raw_moments *a, const struct raw_moments *b, unsigned order) {
    for (unsigned k = order + 1; k-- > 0;) {
        mpq_mul(a->of[k], a->of[k], b->of[0]);
        for (unsigned j = 0; j < k; j++)
            dice_add_product(a->of[k], a->of[j], b->of[k - j], dice_small_binomial(k, j));
    }
}

void dice_moments_negate(struct raw_moments *powers) {
    for (unsigned k = 1; k <= HIGHEST_ORDER; k += 2)
        mpq_neg(powers->of[k], powers->of[k]);
}

/* The sum over j of the mean of C(N, j), times the powers of j copies in which each copy has an
 * exponent of at least 1. */
void dice_moments_repeat(struct raw_moments *sum, const struct raw_moments *count,
                         struct raw_moments *die, unsigned order) {
    /* j! C(N, j) as a polynomial in N: the Stirling numbers of the first kind. */
    static const long falling[HIGHEST_ORDER + 1][HIGHEST_ORDER + 1] = {
        {1}, {0, 1}, {0, -1, 1}, {0, 2, -3, 1}, {0, -6, 11, -6, 1}};
    struct raw_moments copies;
    dice_moments_init(&copies);
    mpq_set_ui(copies.of[0], 1, 1);
    mpq_set_ui(die->of[0], 0, 1);
    mpq_t share, ways;
    mpq_inits(share, ways, NULL);
    for (unsigned k = 0; k <= order; k++)
        mpq_set_ui(sum->of[k], 0, 1);
    for (unsigned long j = 0, factorial = 1; j <= order; factorial *= ++j) {
        mpq_set_ui(share, 1, factorial);
        mpq_set_ui(ways, 0, 1);
        for (unsigned i = 0; i <= j; i++)
            dice_add_product(ways, count->of[i], share, falling[j][i]);
        for (unsigned k = 0; k <= order; k++)
            dice_add_product(sum->of[k], ways, copies.of[k], 1);
        dice_moments_add(&copies, die, order);
    }
    mpq_clears(share, ways, NULL);
    dice_moments_clear(&copies);
}
