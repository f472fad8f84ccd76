/* A negative binomial on its own needs no rows before the one that is asked for. The wait for r
 * successes passes n trials if those have fewer than r, which is a sum of r terms. */
#include "unbounded/refinement.h"

/* The errors of up to 2^64 roundings, or of one that is raised to such a power. */
enum { GUARD_BITS = 72 };

struct wait {
    struct lazy base;
    uint64_t successes;
    mpz_t wins, losses, total; /* of one trial */
    mpq_t moments[HIGHEST_ORDER + 1];
};

static const struct wait *wait_of(const dice_roll *roll) {
    return (const struct wait *)roll->lazy;
}

/* The ways, out of total^n, that n trials have from `first` to r - 1 successes; n >= r - 1. */
static bool count_ways(mpz_t ways, const struct wait *wait, uint64_t n, uint64_t first,
                       struct work *work) {
    mpz_t term, power;
    mpz_inits(term, power, NULL);
    dice_binomial(term, n, first);
    dice_power(power, wait->wins, first);
    mpz_mul(term, term, power);
    mpz_set(ways, term);
    bool ok = true;
    /* Horner's rule in the losses. */
    for (uint64_t j = first + 1; ok && j < wait->successes; j++) {
        dice_multiply_u64(term, n - j + 1);
        dice_divide_u64(term, j);
        mpz_mul(term, term, wait->wins);
        mpz_mul(ways, ways, wait->losses);
        mpz_add(ways, ways, term);
        ok = dice_work_spend(work, 5 * pass_seconds(bits_of(ways)));
    }
    dice_power(power, wait->losses, n - (wait->successes - 1));
    mpz_mul(ways, ways, power);
    mpz_clears(term, power, NULL);
    return ok;
}

static bool count_range(struct row *row, const struct wait *wait, int64_t low, int64_t high,
                        struct work *work) {
    const uint64_t before = (uint64_t)low - 1;
    dice_row_make_exact(row);
    if (!count_ways(row->count, wait, before, low == high ? wait->successes - 1 : 0, work))
        return false;
    if (low == high) {
        mpz_mul(row->count, row->count, wait->wins);
    } else if (high != INT64_MAX) {
        dice_power(row->total, wait->total, (uint64_t)high - before);
        mpz_mul(row->count, row->count, row->total);
        if (!count_ways(row->total, wait, (uint64_t)high, 0, work))
            return false;
        mpz_sub(row->count, row->count, row->total);
    }
    dice_power(row->total, wait->total, high == INT64_MAX ? before : (uint64_t)high);
    return true;
}

/* x *= (numerator / total)^exponent, rounded towards `round`. */
static void scale_by_power(mpfr_t x, const mpz_t numerator, const mpz_t total, uint64_t exponent,
                           mpfr_rnd_t round) {
    mpfr_t power;
    mpz_t whole;
    mpfr_init2(power, mpfr_get_prec(x));
    mpz_init(whole);
    set_u64(whole, exponent);
    mpfr_set_z(power, numerator, round);
    mpfr_div_z(power, power, total, round);
    mpfr_pow_z(power, power, whole, round);
    mpfr_mul(x, x, power, round);
    mpz_clear(whole);
    mpfr_clear(power);
}

static double term_seconds(mpfr_prec_t bits) {
    return INTERVAL_TERM_SECONDS + 4 * pass_seconds((double)bits);
}

/* count_ways() over its total. Every operation is on positive numbers, and rounds the same way. */
static bool bound_ways(mpfr_t sum, const struct wait *wait, uint64_t n, uint64_t first,
                       mpfr_rnd_t round, struct work *work) {
    mpfr_t term;
    mpz_t factor;
    mpfr_init2(term, mpfr_get_prec(sum));
    mpz_init(factor);
    dice_binomial(factor, n, first);
    mpfr_set_z(term, factor, round);
    scale_by_power(term, wait->wins, wait->total, first, round);
    scale_by_power(term, wait->losses, wait->total, n - first, round);
    mpfr_set(sum, term, round);
    bool ok = true;
    for (uint64_t j = first + 1; ok && j < wait->successes; j++) {
        mpz_set(factor, wait->wins);
        dice_multiply_u64(factor, n - j + 1);
        mpfr_mul_z(term, term, factor, round);
        mpz_set(factor, wait->losses);
        dice_multiply_u64(factor, j);
        mpfr_div_z(term, term, factor, round);
        mpfr_add(sum, sum, term, round);
        ok = dice_work_spend(work, term_seconds(mpfr_get_prec(sum)));
    }
    mpz_clear(factor);
    mpfr_clear(term);
    return ok;
}

static bool bound_range(mpfr_t end, const struct wait *wait, int64_t low, int64_t high,
                        mpfr_rnd_t round, struct work *work) {
    bool ok = bound_ways(end, wait, (uint64_t)low - 1, low == high ? wait->successes - 1 : 0, round,
                         work);
    if (low == high) {
        scale_by_power(end, wait->wins, wait->total, 1, round);
    } else if (ok && high != INT64_MAX) {
        mpfr_t beyond;
        mpfr_init2(beyond, mpfr_get_prec(end));
        ok = bound_ways(beyond, wait, (uint64_t)high, 0, round == MPFR_RNDD ? MPFR_RNDU : MPFR_RNDD,
                        work);
        mpfr_sub(end, end, beyond, round);
        mpfr_clear(beyond);
    }
    return ok;
}

static struct cost cost(const dice_roll *roll, int64_t low, int64_t high, mpfr_prec_t bits) {
    const struct wait *wait = wait_of(roll);
    const double successes = (double)wait->successes;
    const double trials = (double)(high == INT64_MAX ? low : high);
    const double choices = dice_binomial_bits(trials, successes - 1);
    if (bits != EXACTLY) {
        const double term = term_seconds(bits);
        return low == high ? cost_sum(dice_number_cost(choices), (struct cost){8 * term, 0, 0})
                           : (struct cost){(8 + 2 * successes) * term, (double)bits, 0};
    }
    struct cost powers = dice_number_cost(trials * log2_of(wait->total));
    powers.seconds *= 4;
    if (low != high)
        powers.seconds += 10 * successes * pass_seconds(choices + successes * log2_of(wait->total));
    return powers;
}

/* A difference of two tails may cancel, and is then found again with more bits. */
static bool find_chance(struct row *row, const dice_roll *roll, int64_t low, int64_t high,
                        mpfr_prec_t bits, struct work *work) {
    const struct wait *wait = wait_of(roll);
    dice_context *context = work->context;
    const char *advice = "ask about an earlier trial, or for a decimal";
    const double trials = (double)(high == INT64_MAX ? low : high);
    if (bits == EXACTLY)
        return dice_afford(cost(roll, low, high, bits), "this question", advice, context) &&
               dice_afford_number(trials * log2_of(wait->total), context) &&
               count_range(row, wait, low, high, work);
    const double choices =
        low == high ? dice_binomial_bits(trials, (double)wait->successes - 1) : 0;
    for (mpfr_prec_t precision = bits + GUARD_BITS;; precision *= 2) {
        if (!dice_afford(cost(roll, low, high, precision), "this question", NULL, context) ||
            !dice_afford_number(choices, context))
            return false;
        struct interval *bounds = dice_row_make_bounded(row, precision);
        mpfr_clear_underflow();
        if (!bound_range(bounds->low, wait, low, high, MPFR_RNDD, work) ||
            !bound_range(bounds->high, wait, low, high, MPFR_RNDU, work))
            return false;
        /* More bits cannot help, but a fixed number of places may already be settled. */
        if (mpfr_underflow_p() && (mpfr_sgn(bounds->low) <= 0 || low == high)) {
            mpfr_set_zero(bounds->low, 1);
            return true;
        }
        mpfr_t width;
        mpfr_init2(width, 2);
        mpfr_sub(width, bounds->high, bounds->low, MPFR_RNDU);
        mpfr_mul_2si(width, width, bits, MPFR_RNDU);
        const bool narrow = mpfr_cmp(width, bounds->low) < 0;
        mpfr_clear(width);
        if (narrow) {
            dice_interval_cap(bounds);
            return true;
        }
    }
}

static bool chance(struct row *row, const dice_roll *roll, int64_t low, int64_t high,
                   mpfr_prec_t bits, dice_context *context) {
    struct work work;
    dice_work_open(&work, INFINITY, context);
    dice_work_expect(&work, cost(roll, low, high, bits).seconds);
    const bool ok = find_chance(row, roll, low, high, bits, &work);
    dice_work_close(&work);
    return ok;
}

static bool moment(struct bounds *moment, const dice_roll *roll, unsigned order, mpfr_prec_t bits,
                   dice_context *context) {
    (void)bits;
    (void)context;
    dice_bounds_set_q(moment, wait_of(roll)->moments[order]);
    return true;
}

static bool next(int64_t *sum, const dice_roll *roll, int64_t from, dice_context *context) {
    (void)roll;
    (void)context;
    *sum = from;
    return true;
}

/* Trial n + 1 is likelier than trial n while n p < r - 1. */
static bool mode(int64_t *mode, const dice_roll *roll, dice_context *context) {
    const struct wait *wait = wait_of(roll);
    mpz_t trial;
    mpz_init_set(trial, wait->total);
    dice_multiply_u64(trial, wait->successes - 1);
    mpz_cdiv_q(trial, trial, wait->wins);
    const bool fits = fits_i64(trial);
    *mode = max_i64(roll->min, get_i64(trial));
    mpz_clear(trial);
    return fits || FAIL(context, DICE_OVER_LIMIT, "the mode does not fit in 64 bits");
}

static void free_wait(struct lazy *base) {
    struct wait *wait = (struct wait *)base;
    for (unsigned k = 0; k <= HIGHEST_ORDER; k++)
        mpq_clear(wait->moments[k]);
    mpz_clears(wait->wins, wait->losses, wait->total, NULL);
    dice_free(wait);
}

dice_roll *dice_roll_of_wait(uint64_t successes, const mpq_t p, const struct raw_moments *powers) {
    static const struct lazy_methods methods = {.chance = chance,
                                                .moment = moment,
                                                .free = free_wait,
                                                .cost = cost,
                                                .next = next,
                                                .mode = mode,
                                                .shareable = true};
    struct wait *wait = dice_alloc(1, sizeof *wait);
    wait->successes = successes;
    mpz_init_set(wait->wins, mpq_numref(p));
    mpz_init_set(wait->total, mpq_denref(p));
    mpz_init(wait->losses);
    mpz_sub(wait->losses, wait->total, wait->wins);
    for (unsigned k = 0; k <= HIGHEST_ORDER; k++) {
        mpq_init(wait->moments[k]);
        dice_central_moment(wait->moments[k], powers, k);
    }
    const double mean = mpq_get_d(wait->moments[1]);
    wait->base =
        (struct lazy){.methods = &methods,
                      .bits = mean * log2_of(wait->total),
                      .shape = {mean - (double)successes, sqrt(mpq_get_d(wait->moments[2]))}};
    return dice_roll_of_lazy(&wait->base, (struct event){(int64_t)successes, 0, true, false}, 1);
}
