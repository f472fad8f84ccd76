/* Statistics: closed forms for fair sums, a pass over a held roll, or a lazy one's methods. */
#include "roll/query.h"

#include "number/environment.h"
#include "roll/deferred.h"
#include "roll/lazy.h"
#include "roll/tuning.h"
#include "sums/moments.h"

enum { MODE_BITS = 64 };

/* Roughly: to add one short fraction, and a gcd in products of its length. */
#define LISTED_ROW_SECONDS 5e-7
#define GCD_PRODUCTS 10.0

static void fair_moment(mpq_t value, const dice_roll *roll, unsigned order) {
    if (order == 1) {
        mpz_t max;
        mpz_init(max);
        set_i64(max, roll->max);
        set_i64(mpq_numref(value), roll->min);
        mpz_add(mpq_numref(value), mpq_numref(value), max);
        mpz_set_ui(mpq_denref(value), 2);
        mpq_canonicalize(value);
        mpz_clear(max);
        return;
    }
    struct term *terms = dice_terms_of_fair(&roll->fair);
    dice_terms_moment(value, terms, roll->fair.count, order);
    dice_free(terms);
}

/* The sum of weight * value^order over some rows of a list. Adding in halves keeps
 * the denominators short for as long as possible. */
static void add_powers(mpq_t sum, const dice_roll *roll, size_t first, size_t end, unsigned order) {
    mpq_t other;
    mpq_init(other);
    if (end - first > 1) {
        add_powers(sum, roll, first, first + (end - first) / 2, order);
        add_powers(other, roll, first + (end - first) / 2, end, order);
        mpq_add(sum, sum, other);
    } else {
        dice_get_number(sum, &roll->list->store, roll->list->values[roll->held->outcomes[first]]);
        mpz_pow_ui(mpq_numref(sum), mpq_numref(sum), order);
        mpz_pow_ui(mpq_denref(sum), mpq_denref(sum), order);
        mpq_set_z(other, roll->held->weights[first]);
        mpq_mul(sum, sum, other);
    }
    mpq_clear(other);
}

static void raw_moment(mpq_t value, const dice_roll *roll, unsigned order) {
    add_powers(value, roll, 0, roll->held->length, order);
    mpz_mul(mpq_denref(value), mpq_denref(value), roll->held->total);
    mpq_canonicalize(value);
}

/* Each level of halves is about one long gcd. */
static struct cost listed_moment_cost(const dice_roll *roll, unsigned order) {
    const double weight = bits_of(roll->held->total);
    const double term = weight + order * fmax(dice_outcome_bits(roll, roll->min),
                                              dice_outcome_bits(roll, roll->max));
    const double sum = weight + order * dice_list_common_bits(roll->list);
    const double rows = (double)roll->held->length;
    return (struct cost){order * (rows * (LISTED_ROW_SECONDS + dice_product_seconds(term, term)) +
                                  GCD_PRODUCTS * log2(rows + 1) * dice_product_seconds(sum, sum)),
                         sum, 0};
}

static bool listed_moment(mpq_t value, const dice_roll *roll, unsigned order,
                          dice_context *context) {
    const struct cost cost = listed_moment_cost(roll, order);
    if (!dice_afford(cost, "this statistic", "use fewer dice", context) ||
        !dice_afford_step(cost.seconds / order, context))
        return false;
    mpq_t raw, shift;
    mpq_inits(raw, shift, NULL);
    raw_moment(shift, roll, 1);
    mpq_set(value, shift);
    mpq_neg(shift, shift);
    /* By Horner's rule, the sum of C(order, k) E[X^k] (-mean)^(order - k). */
    if (order > 1)
        mpq_set_ui(value, 1, 1);
    bool ok = true;
    for (unsigned k = 1; ok && order > 1 && k <= order; k++) {
        mpq_mul(value, value, shift);
        raw_moment(raw, roll, k);
        mpz_t binomial;
        mpz_init(binomial);
        mpz_bin_uiui(binomial, order, k);
        mpz_mul(mpq_numref(raw), mpq_numref(raw), binomial);
        mpq_canonicalize(raw);
        mpq_add(value, value, raw);
        mpz_clear(binomial);
        ok = dice_advance(context, (double)k / order);
    }
    mpq_clears(raw, shift, NULL);
    return ok;
}

static bool unscaled_moment(struct bounds *moment, const dice_roll *roll, unsigned order,
                            mpfr_prec_t bits, dice_context *context) {
    if (roll->lazy)
        return roll->lazy->methods->moment(moment, roll, order, bits, context);
    if (!roll->list && roll->held && bits != EXACTLY &&
        bits_of(roll->held->total) > fmax(LONG_TOTAL_BITS, 4 * (double)bits)) {
        dice_enclose_dist_moment(moment, roll->held, order, 2 * bits);
        return true;
    }
    if (roll->list) {
        if (!listed_moment(moment->low, roll, order, context))
            return false;
    } else if (roll->held) {
        const struct cost cost = dice_dist_moment_cost(roll->held, order);
        if (!dice_afford(cost, "this statistic", "use fewer dice", context) ||
            !dice_afford_step(cost.seconds, context))
            return false;
        dice_dist_moment(moment->low, roll->held, order);
    } else {
        fair_moment(moment->low, roll, order);
    }
    mpq_set(moment->high, moment->low);
    return true;
}

static void scale_moment(mpq_t moment, const struct outcome_scale *scale, unsigned order) {
    for (unsigned k = 0; k < order; k++)
        mpq_mul(moment, moment, scale->step);
    if (order == 1)
        mpq_add(moment, moment, scale->offset);
}

void dice_unscale_moment(mpq_t moment, const dice_roll *roll, unsigned order) {
    if (roll->scale && order == 1)
        mpq_sub(moment, moment, roll->scale->offset);
    for (unsigned k = 0; roll->scale && k < order; k++)
        mpq_div(moment, moment, roll->scale->step);
}

bool dice_roll_moment(struct bounds *moment, const dice_roll *roll, unsigned order,
                      mpfr_prec_t bits, dice_context *context) {
    if (!unscaled_moment(moment, roll, order, bits, context))
        return false;
    if (roll->scale) {
        scale_moment(moment->low, roll->scale, order);
        scale_moment(moment->high, roll->scale, order);
    }
    return true;
}

/* Sets the sign of a's chance less b's. False if their bounds cannot tell. */
static bool compare_rows(int *order, const struct row *a, const struct row *b, mpfr_prec_t bits) {
    if (a->form == ROW_BINARY && b->form == ROW_BINARY) {
        mpz_t left, right;
        mpz_inits(left, right, NULL);
        mpz_mul(left, a->count, row_total(b));
        mpz_mul(right, b->count, row_total(a));
        *order = mpz_cmp(left, right);
        mpz_clears(left, right, NULL);
        return true;
    }
    struct interval left, right;
    dice_interval_init(&left, bits);
    dice_interval_init(&right, bits);
    dice_row_bounds(&left, a);
    dice_row_bounds(&right, b);
    const bool above = mpfr_greaterequal_p(left.low, right.high);
    const bool below = mpfr_lessequal_p(left.high, right.low);
    *order = above - below;
    dice_interval_clear(&left);
    dice_interval_clear(&right);
    return above || below;
}

bool dice_compare_chances(int *order, const dice_roll *roll, struct event a, struct event b,
                          mpfr_prec_t first, dice_context *context) {
    struct row left, right;
    dice_row_init(&left, NULL);
    dice_row_init(&right, NULL);
    bool ok = true;
    for (mpfr_prec_t bits = first;; bits = dice_more_bits(bits, first)) {
        ok = dice_roll_chance(&left, roll, one_event(&a), bits, context) &&
             dice_roll_chance(&right, roll, one_event(&b), bits, context);
        if (!ok && bits == EXACTLY)
            dice_fail_on_tie("the chance of another sum", context);
        if (!ok || compare_rows(order, &left, &right, bits))
            break;
    }
    dice_row_clear(&left);
    dice_row_clear(&right);
    return ok;
}

/* Looks within low..high for a sum that beats `mode`, and passes over any range whose whole chance
 * does not. Of equal sums the lesser wins. */
static bool search_mode(int64_t *mode, const dice_roll *roll, int64_t low, int64_t high,
                        dice_context *context) {
    while (dice_roll_clip(&low, &high, roll, event_between(low, high))) {
        int order = 0;
        if (!dice_compare_chances(&order, roll, event_between(low, high),
                                  event_between(*mode, *mode), MODE_BITS, context))
            return false;
        if (order < 0 || (order == 0 && low > *mode))
            break;
        if (low == high) {
            *mode = low;
            break;
        }
        /* An open end is approached by doubling, so that no question lies needlessly far out. */
        const uint64_t half = distance(low, high) / 2;
        if (roll->unbounded_below && low == roll->min) {
            const int64_t cut = offset_by(high, 0 - min_u64(half, distance(high, *mode)));
            if (!search_mode(mode, roll, cut, high, context))
                return false;
            high = cut - 1;
        } else {
            const bool open = roll->unbounded_above && high == roll->max;
            const int64_t cut = offset_by(low, open ? min_u64(half, distance(*mode, low)) : half);
            if (!search_mode(mode, roll, low, cut, context))
                return false;
            low = cut + 1;
        }
    }
    return true;
}

bool dice_median_sum(int64_t *median, const dice_roll *roll, dice_context *context) {
    mpq_t half;
    mpq_init(half);
    mpq_set_ui(half, 1, 2);
    const bool ok = dice_quantile_sum(median, roll, half, context);
    mpq_clear(half);
    return ok;
}

static bool lazy_mode(int64_t *mode, const dice_roll *roll, dice_context *context) {
    if (roll->lazy->methods->mode)
        return roll->lazy->methods->mode(mode, roll, context);
    struct peaks peaks = {0};
    if (roll->lazy->methods->peaks && !roll->lazy->methods->peaks(&peaks, roll, context))
        return false;
    if (peaks.count > 0)
        return dice_highest_peak(mode, roll, &peaks, context);
    if (!dice_median_sum(mode, roll, context))
        return false;
    const int64_t median = *mode;
    return (median == roll->min || search_mode(mode, roll, roll->min, median - 1, context)) &&
           (median == roll->max || search_mode(mode, roll, median + 1, roll->max, context));
}

bool dice_mode_sum(int64_t *mode, const dice_roll *roll, dice_context *context) {
    if (roll->lazy)
        return lazy_mode(mode, roll, context);
    *mode =
        roll->held ? dice_dist_mode(roll->held) : offset_by(roll->min, dice_fair_mode(&roll->fair));
    return true;
}

static bool exact_moment(mpq_t value, const dice_roll *roll, unsigned order,
                         dice_context *context) {
    struct bounds moment;
    dice_bounds_init(&moment);
    const bool ok = dice_roll_moment(&moment, roll, order, EXACTLY, context);
    mpq_swap(value, moment.low);
    dice_bounds_clear(&moment);
    return ok;
}

/* Always true, so that it can follow the step that finds `sum`. */
static bool set_outcome(mpq_t value, const dice_roll *roll, const int64_t *sum) {
    dice_outcome_number(value, roll, *sum);
    return true;
}

static bool find_statistic(mpq_t value, const dice_roll *roll, dice_statistic which,
                           dice_context *context) {
    int64_t sum = 0;
    switch (which) {
    case DICE_STAT_MIN:
    case DICE_STAT_MAX:
        return dice_roll_end(&sum, roll, which == DICE_STAT_MAX, context) &&
               set_outcome(value, roll, &sum);
    case DICE_STAT_MODE:
        return dice_mode_sum(&sum, roll, context) && set_outcome(value, roll, &sum);
    case DICE_STAT_MEDIAN:
        return dice_median_sum(&sum, roll, context) && set_outcome(value, roll, &sum);
    case DICE_STAT_MEAN:
        return exact_moment(value, roll, 1, context);
    case DICE_STAT_VARIANCE:
        return exact_moment(value, roll, 2, context);
    case DICE_STAT_THIRD_MOMENT:
        return exact_moment(value, roll, 3, context);
    case DICE_STAT_FOURTH_MOMENT:
        return exact_moment(value, roll, 4, context);
    case DICE_STAT_SD:
        break;
    }
    return FAIL(context, DICE_BAD_INPUT,
                "a standard deviation is seldom a fraction; ask for a decimal, or the variance");
}

bool dice_roll_for_statistic(const dice_roll **roll, dice_statistic which, dice_context *context) {
    if ((unsigned)which > DICE_STAT_SD)
        return FAIL(context, DICE_BAD_INPUT, "unknown statistic %d", (int)which);
    const bool needs_chances = which == DICE_STAT_MEDIAN || which == DICE_STAT_MODE;
    const enum need need = needs_chances                                          ? NEED_DECIMALS
                           : which == DICE_STAT_MEAN                              ? NEED_MEAN
                           : which == DICE_STAT_VARIANCE || which == DICE_STAT_SD ? NEED_VARIANCE
                                                                                  : NEED_MOMENTS;
    return dice_roll_for(roll, need, context) && dice_check_numbers(*roll, context);
}

dice_status dice_roll_statistic(mpq_t value, const dice_roll *roll, dice_statistic which,
                                dice_context *context) {
    const struct environment host = dice_begin_call(context);
    const bool ok = dice_roll_for_statistic(&roll, which, context) &&
                    find_statistic(value, roll, which, context);
    return dice_end_call(host, ok, context);
}
