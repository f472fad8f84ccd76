/* The public calls that take or give 64-bit "sums". Those are the outcomes themselves, or, if any
 * outcome is no number, their places in the table. */
#include "number/environment.h"
#include "number/fraction.h"
#include "roll/deferred.h"
#include "roll/lazy.h"
#include "roll/rows.h"

static bool needs_no_translation(const dice_roll *roll) {
    return sums_are_outcomes(roll) || !roll_is_numeric(roll);
}

static void set_range(struct number_range *range, int64_t low, int64_t high) {
    dice_range_init(range);
    set_whole(range->low, low);
    set_whole(range->high, high);
    range->has_low = low != INT64_MIN;
    range->has_high = high != INT64_MAX;
}

static struct event sums_between(const dice_roll *roll, int64_t low, int64_t high) {
    if (needs_no_translation(roll))
        return (struct event){low, high, low != INT64_MIN, high != INT64_MAX};
    struct number_range range;
    set_range(&range, low, high);
    const struct event sums = dice_sums_in_range(roll, &range);
    dice_range_clear(&range);
    return sums;
}

static bool fail_not_integers(const dice_roll *roll, dice_context *context) {
    return FAIL(context, DICE_BAD_INPUT,
                "%.60s has outcomes that are not whole numbers within 64 bits, which this call "
                "cannot give; round the roll, or use dice_iterator_new()",
                roll->text ? roll->text : "this roll");
}

/* Replaces a sum by its outcome. */
static bool translate(int64_t *sum, const dice_roll *roll, dice_context *context) {
    if (needs_no_translation(roll))
        return true;
    mpq_t number;
    mpq_init(number);
    dice_outcome_number(number, roll, *sum);
    const bool fits = is_whole(number) && fits_i64(mpq_numref(number));
    *sum = get_i64(mpq_numref(number));
    mpq_clear(number);
    return fits || fail_not_integers(roll, context);
}

const char *dice_roll_outcome_name(const dice_roll *roll, int64_t sum) {
    roll = dice_roll_without_context(roll, NEED_FRACTIONS);
    return roll && !roll_is_numeric(roll) && sum >= 0 && sum <= roll->max
               ? dice_outcome_names(roll)[sum]
               : NULL;
}

dice_status dice_roll_ways(mpz_t ways, const dice_roll *roll, int64_t low, int64_t high,
                           dice_context *context) {
    const struct environment host = dice_begin_call(context);
    const bool ok = dice_roll_for(&roll, NEED_COUNTS, context) &&
                    dice_event_ways(ways, roll, sums_between(roll, low, high), context);
    return dice_end_call(host, ok, context);
}

static bool find_probability(mpq_t probability, const dice_roll *roll, int64_t low, int64_t high,
                             dice_context *context) {
    const struct event sums = sums_between(roll, low, high);
    struct number_range range;
    set_range(&range, low, high);
    const struct outcome_set outcomes = {.ranges = &range, .range_count = low <= high};
    struct row row;
    dice_row_init(&row, NULL);
    const bool ok =
        dice_roll_chance(&row, roll, (struct event_set){&sums, 1, &outcomes}, EXACTLY, context);
    if (ok)
        dice_reduce(probability, row.count, row_total(&row), dice_base_of_total(roll));
    dice_row_clear(&row);
    dice_range_clear(&range);
    return ok;
}

dice_status dice_roll_probability(mpq_t probability, const dice_roll *roll, int64_t low,
                                  int64_t high, dice_context *context) {
    const struct environment host = dice_begin_call(context);
    const bool ok = dice_roll_for(&roll, NEED_FRACTIONS, context) &&
                    find_probability(probability, roll, low, high, context);
    return dice_end_call(host, ok, context);
}

static bool find_next_sum(bool *found, int64_t *sum, const dice_roll *roll, int64_t least,
                          dice_context *context) {
    const struct event rest = sums_between(roll, least, INT64_MAX);
    const int64_t from = event_low(rest);
    int64_t end = 0;
    if ((from == INT64_MIN && roll->unbounded_below && !dice_roll_end(&end, roll, false, context)))
        return false;
    *found = dice_roll_clip(sum, &end, roll, rest);
    /* Such an end only bounds the sums, so there may be none left before it. */
    if (*found && roll->inexact_ends && !dice_roll_may_give(found, roll, rest, context))
        return false;
    if (*found && !dice_roll_next(sum, roll, from, context))
        return false;
    *found = *found && !is_past_known_sums(roll, *sum);
    return !*found || translate(sum, roll, context);
}

dice_status dice_roll_next_sum(bool *found, int64_t *sum, const dice_roll *roll, int64_t from,
                               dice_context *context) {
    const struct environment host = dice_begin_call(context);
    const bool ok = dice_roll_for(&roll, NEED_FRACTIONS, context) &&
                    find_next_sum(found, sum, roll, from, context);
    *found = ok && *found;
    return dice_end_call(host, ok, context);
}

dice_status dice_roll_quantile(int64_t *sum, const dice_roll *roll, const mpq_t level,
                               dice_context *context) {
    const struct environment host = dice_begin_call(context);
    const bool ok = dice_roll_for(&roll, NEED_DECIMALS, context) &&
                    dice_check_numbers(roll, context) &&
                    dice_quantile_sum(sum, roll, level, context) && translate(sum, roll, context);
    return dice_end_call(host, ok, context);
}

/* The rows of a lazy roll could fail halfway, so its whole table is made first. */
static bool plan_sure_rows(struct row_plan *plan, const dice_roll *roll, dice_view view,
                           dice_context *context) {
    if (!dice_rows_plan(plan, roll, view, ROW_BINARY, EXACTLY, context))
        return false;
    if (roll->lazy && roll->lazy->methods->table && plan->source != ROWS_TABULATED) {
        plan->source = ROWS_TABULATED;
        plan->cost = (struct cost){0, 0, 0}; /* the table affords itself */
    }
    return true;
}

dice_status dice_rows_new(dice_rows **rows, const dice_roll *roll, dice_view view,
                          dice_context *context) {
    *rows = NULL;
    struct row_plan plan;
    const struct environment host = dice_begin_call(context);
    const bool ok = dice_roll_for(&roll, NEED_COUNTS, context) && dice_check_total(roll, context) &&
                    (needs_no_translation(roll) || dice_outcomes_are_integers(roll) ||
                     fail_not_integers(roll, context)) &&
                    plan_sure_rows(&plan, roll, view, context) &&
                    dice_afford(plan.cost, "this table", dice_rows_advice(&plan), context) &&
                    dice_rows_start(rows, &plan, context);
    if (ok)
        dice_rows_detach(*rows);
    return dice_end_call(host, ok, context);
}

bool dice_rows_next(int64_t *sum, mpz_t ways, dice_rows *rows) {
    /* dice_rows_new() has seen that this cannot fail. */
    const struct environment host = enter_mpfr();
    const bool more =
        dice_rows_count(sum, ways, rows) && translate(sum, dice_rows_roll(rows), NULL);
    leave_mpfr(host);
    return more;
}
