/* A comparison as a lazy roll: each of its two rows is an event of another roll. */
#include "roll/huge.h"

#include "distribution/combine.h"
#include "number/environment.h"
#include "roll/lazy.h"
#include "roll/tuning.h"

struct comparison {
    struct lazy base;
    const dice_roll *inner;
    dice_roll *owned;         /* the same, or NULL */
    struct event parts[2][2]; /* for the outcomes 0 and 1 */
    size_t counts[2];
    bool reduces; /* the total is the least common denominator */
};

static const struct comparison *comparison_of(const dice_roll *roll) {
    return (const struct comparison *)roll->lazy;
}

static struct event_set events_for(const struct comparison *comparison, int64_t outcome) {
    return (struct event_set){comparison->parts[outcome], comparison->counts[outcome], NULL};
}

static bool outcome_chance(struct row *row, const struct comparison *comparison, int64_t outcome,
                           mpfr_prec_t bits, dice_context *context) {
    if (!dice_roll_chance(row, comparison->inner, events_for(comparison, outcome), bits, context))
        return false;
    if (bits != EXACTLY || !comparison->reduces)
        return true;
    struct cost cost = dice_number_cost(bits_of(row->total));
    cost.seconds *= 20;
    if (!dice_afford(cost, "this fraction", NULL, context))
        return false;
    mpz_t common;
    mpz_init(common);
    mpz_gcd(common, row->count, row->total);
    mpz_divexact(row->count, row->count, common);
    mpz_divexact(row->total, row->total, common);
    mpz_clear(common);
    return true;
}

/* With two outcomes, a range that is not the whole is one of them. */
static bool comparison_chance(struct row *row, const dice_roll *roll, int64_t low, int64_t high,
                              mpfr_prec_t bits, dice_context *context) {
    (void)high;
    return outcome_chance(row, comparison_of(roll), low, bits, context);
}

static struct cost comparison_cost(const dice_roll *roll, int64_t low, int64_t high,
                                   mpfr_prec_t bits) {
    (void)high;
    return dice_chance_cost(comparison_of(roll)->inner, events_for(comparison_of(roll), low), bits);
}

static bool comparison_total(mpz_t total, const dice_roll *roll, dice_context *context) {
    const struct comparison *comparison = comparison_of(roll);
    if (!comparison->reduces)
        return dice_roll_total(total, comparison->inner, context) == DICE_OK;
    struct row row;
    dice_row_init(&row, NULL);
    const bool ok = outcome_chance(&row, comparison, 1, EXACTLY, context);
    mpz_swap(total, row.total);
    dice_row_clear(&row);
    return ok;
}

static bool outcome_bounds(struct bounds *chance, const struct comparison *comparison,
                           int64_t outcome, mpfr_prec_t bits, dice_context *context) {
    struct row row;
    dice_row_init(&row, NULL);
    bool ok =
        dice_roll_chance(&row, comparison->inner, events_for(comparison, outcome), bits, context);
    if (ok) {
        /* A rational has to spell out every leading zero. */
        const double size =
            row.form == ROW_BOUNDED
                ? (dice_row_is_zero(&row) ? 0 : -dice_row_log(&row) / DIGITS_PER_BIT)
                : bits_of(row.total);
        struct cost cost = dice_number_cost(4 * size);
        cost.seconds *= 100;
        ok = dice_afford(cost, "this statistic", "--sum 1 gives the chance", context);
    }
    if (ok && row.form == ROW_BOUNDED) {
        mpfr_get_q(chance->low, row.chance.low);
        mpfr_get_q(chance->high, row.chance.high);
    } else if (ok) {
        set_fraction(chance->low, row.count, row.total);
        mpq_set(chance->high, chance->low);
    }
    dice_row_clear(&row);
    return ok;
}

/* With chances p and q for 1 and 0, the moments are p, p q, p q (q - p) and p q (1 - 3 p q). */
static bool comparison_moment(struct bounds *moment, const dice_roll *roll, unsigned order,
                              mpfr_prec_t bits, dice_context *context) {
    const struct comparison *comparison = comparison_of(roll);
    struct bounds p, q;
    dice_bounds_init(&p);
    dice_bounds_init(&q);
    const bool ok = outcome_bounds(&p, comparison, 1, bits, context) &&
                    (order == 1 || outcome_bounds(&q, comparison, 0, bits, context));
    if (order == 1)
        dice_bounds_set(moment, &p);
    else
        dice_bounds_multiply(moment, &p, &q);
    if (order == 4) {
        mpq_set_ui(p.low, 3, 1);
        mpq_set_ui(q.low, 1, 1);
        dice_bounds_set_q(&p, p.low);
        dice_bounds_set_q(&q, q.low);
        dice_bounds_multiply(&p, &p, moment);
    }
    if (order > 2) {
        dice_bounds_subtract(&q, &q, &p);
        dice_bounds_multiply(moment, moment, &q);
    }
    dice_bounds_clear(&p);
    dice_bounds_clear(&q);
    return ok;
}

static void free_comparison(struct lazy *base) {
    dice_roll_free(((struct comparison *)base)->owned);
    dice_free(base);
}

static const struct lazy_methods with_total = {.chance = comparison_chance,
                                               .moment = comparison_moment,
                                               .free = free_comparison,
                                               .cost = comparison_cost,
                                               .total = comparison_total,
                                               .shareable = true};

static const struct lazy_methods without_total = {.chance = comparison_chance,
                                                  .moment = comparison_moment,
                                                  .free = free_comparison,
                                                  .cost = comparison_cost};

/* Gives the sums below, at and above the bound to their outcomes, joining neighbours. */
static void sort_sums(struct comparison *comparison, enum operation op, int64_t bound) {
    int before = -1;
    for (int side = bound == INT64_MIN ? 0 : -1; side <= (bound == INT64_MAX ? 0 : 1); side++) {
        const int outcome = dice_compares(side, op, 0);
        if (outcome != before)
            comparison->parts[outcome][comparison->counts[outcome]++] =
                (struct event){.low = bound + side, .has_low = side >= 0};
        struct event *part = &comparison->parts[outcome][comparison->counts[outcome] - 1];
        part->high = bound + side;
        part->has_high = side <= 0;
        before = outcome;
    }
}

static bool can_happen(bool *possible, const struct comparison *comparison, int64_t outcome,
                       dice_context *context) {
    const dice_roll *inner = comparison->inner;
    *possible = false;
    for (size_t i = 0; !*possible && i < comparison->counts[outcome]; i++) {
        int64_t low = 0;
        int64_t high = 0;
        if (!dice_roll_clip(&low, &high, inner, comparison->parts[outcome][i]))
            continue;
        if (high != inner->max && !dice_roll_next(&low, inner, low, context))
            return false;
        *possible = low <= high || is_past_known_sums(inner, low);
    }
    return true;
}

static dice_roll *held_comparison(const struct comparison *comparison, struct work *work) {
    struct row row;
    dice_row_init(&row, NULL);
    const bool ok =
        dice_work_charge(
            work, dice_chance_cost(comparison->inner, events_for(comparison, 1), EXACTLY).seconds,
            0) &&
        outcome_chance(&row, comparison, 1, EXACTLY, work->context);
    dice_roll *roll = ok ? dice_roll_of_dist(dice_dist_chance(row.count, row.total)) : NULL;
    dice_row_clear(&row);
    return roll;
}

/* One that is certain needs no total for its fractions. */
static bool is_better_held(const struct comparison *comparison, enum need need, bool is_certain) {
    if (comparison->inner->held || !dice_roll_has_total(comparison->inner))
        return comparison->inner->held != NULL;
    if (comparison->inner->prefers_bounds)
        return false;
    const double exact =
        dice_chance_cost(comparison->inner, events_for(comparison, 1), EXACTLY).seconds +
        dice_number_cost(dice_roll_bits(comparison->inner)).seconds;
    return need == NEED_COUNTS || (need == NEED_FRACTIONS && !is_certain) ||
           exact < SMALL_TABLE_SECONDS ||
           exact < TYPICAL_QUESTIONS *
                       dice_chance_cost(comparison->inner, events_for(comparison, 1), DEFAULT_BITS)
                           .seconds;
}

static bool is_beyond_ends(const struct comparison *comparison, int64_t outcome) {
    int64_t low = 0;
    int64_t high = 0;
    for (size_t i = 0; i < comparison->counts[outcome]; i++)
        if (dice_roll_clip(&low, &high, comparison->inner, comparison->parts[outcome][i]))
            return false;
    return true;
}

/* Takes over the comparison. */
static dice_roll *roll_of(struct comparison *comparison, enum need need, struct work *work) {
    bool fails = false;
    bool holds = false;
    dice_roll *roll = NULL;
    const bool is_certain = is_beyond_ends(comparison, 0) || is_beyond_ends(comparison, 1);
    if (is_better_held(comparison, need, is_certain)) {
        roll = held_comparison(comparison, work);
    } else if (can_happen(&fails, comparison, 0, work->context) &&
               can_happen(&holds, comparison, 1, work->context)) {
        if (is_certain && need == NEED_FRACTIONS)
            comparison->base = (struct lazy){&without_total, .bytes = comparison->base.bytes};
        roll = dice_roll_of_lazy(&comparison->base, event_between(!fails, holds), 1);
        roll->inexact_ends = comparison->inner->inexact_ends;
        return roll;
    }
    free_comparison(&comparison->base);
    return roll;
}

dice_roll *dice_roll_of_comparison(dice_roll *roll, enum operation op, int64_t bound,
                                   enum need need, struct work *work) {
    if (!roll)
        return NULL;
    const bool counts =
        dice_roll_has_total(roll) && (!roll->lazy || roll->lazy->methods->shareable);
    struct comparison *comparison = dice_alloc(1, sizeof *comparison);
    comparison->base = (struct lazy){counts ? &with_total : &without_total,
                                     dice_roll_bits(roll),
                                     dice_roll_bytes(roll) + (double)sizeof *comparison,
                                     {0, 0}};
    comparison->inner = comparison->owned = roll;
    comparison->reduces = work->uneven;
    sort_sums(comparison, op, bound);

    const struct environment host = enter_mpfr();
    roll = roll_of(comparison, need, work);
    leave_mpfr(host);
    return roll;
}

dice_roll *dice_roll_of_threshold(const dice_roll *roll, enum operation op, const mpq_t number) {
    if (!roll_is_numeric(roll) || (roll->lazy && roll->lazy->methods->set_chance))
        return NULL;
    const int64_t first = event_low(dice_sums_of_row(roll, number, DICE_AT_LEAST));
    const int64_t last = event_high(dice_sums_of_row(roll, number, DICE_AT_MOST));
    if (first == INT64_MAX || last == INT64_MIN ||
        ((op == OP_EQUAL || op == OP_UNEQUAL) && first != last))
        return NULL;
    struct comparison *comparison = dice_alloc(1, sizeof *comparison);
    comparison->base = (struct lazy){.methods = &without_total, .bits = dice_roll_bits(roll)};
    comparison->inner = roll;
    sort_sums(comparison, op, op == OP_AT_LEAST || op == OP_LESS ? first : last);
    dice_roll *threshold = dice_roll_of_lazy(&comparison->base, event_between(0, 1), 1);
    threshold->notes = roll->notes ? dice_copy_string(roll->notes) : NULL;
    return threshold;
}
