#include "sums/binomial_mean.h"

#include "base/integer.h"

/* g at k places from the end that has the exceptions. */
static int64_t value_at(const struct count_function *g, int64_t k) {
    return g->of(g->from_top ? g->dice - k : k, g->data);
}

static int64_t rise_to(const struct count_function *g, int64_t k) {
    return value_at(g, k) - value_at(g, k - 1);
}

static int64_t count_exceptions(const struct count_function *g) {
    int64_t k = g->dice;
    for (const int64_t slope = k > 0 ? rise_to(g, k) : 0; k > 0 && rise_to(g, k) == slope;)
        k--;
    return k;
}

void dice_find_line(struct count_function *g) {
    g->from_top = true;
    const int64_t at_top = count_exceptions(g);
    g->from_top = false;
    const int64_t at_bottom = count_exceptions(g);
    g->from_top = at_top < at_bottom;
    g->exceptions = min_i64(at_top, at_bottom);
}

bool dice_binomial_sum(mpz_t sum, const struct count_function *g, const mpz_t marked,
                       const mpz_t ways, const mpz_t throws, struct work *work) {
    const int64_t n = g->dice;
    const double bits = bits_of(throws);
    const double each = 4 * addmul_seconds(bits, bits_of(ways) + 32);
    if (!dice_work_charge(work, dice_number_cost(bits).seconds + (double)g->exceptions * each, 0))
        return false;
    mpz_t hit, miss, line, weight, factor;
    mpz_inits(hit, miss, line, weight, factor, NULL);
    mpz_set(g->from_top ? miss : hit, marked);
    mpz_sub(g->from_top ? hit : miss, ways, marked);

    /* The line's mean is its value at n, less its slope times the mean number of misses. */
    const int64_t slope = n > 0 ? rise_to(g, n) : 0;
    set_i64(line, value_at(g, n));
    mpz_mul(sum, line, throws);
    set_i64(factor, slope);
    dice_multiply_u64(factor, (uint64_t)n);
    mpz_sub(line, line, factor);
    mpz_mul(factor, factor, miss);
    mpz_mul(weight, factor, throws);
    mpz_divexact(weight, weight, ways);
    mpz_sub(sum, sum, weight);

    dice_power(weight, miss, (uint64_t)n);
    for (int64_t k = 0; k < g->exceptions && mpz_sgn(miss) > 0; k++) {
        set_i64(factor, value_at(g, k));
        mpz_sub(factor, factor, line);
        mpz_addmul(sum, factor, weight);
        set_i64(factor, slope);
        mpz_add(line, line, factor);
        set_i64(factor, n - k);
        mpz_mul(factor, factor, hit);
        mpz_mul(weight, weight, factor);
        set_i64(factor, k + 1);
        mpz_mul(factor, factor, miss);
        mpz_divexact(weight, weight, factor);
    }
    mpz_clears(hit, miss, line, weight, factor, NULL);
    return true;
}
