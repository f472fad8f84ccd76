#include "verify/judge/reference.h"

#include <float.h>

#include "base/memory.h"
#include "number/parse.h"
#include "number/poisson.h"
#include "plan/solve.h"

enum {
    GUARD_BITS = 128,
    SPARE_BITS = 32,
    GUARD_DIGITS = 30,
    MOST_DIGITS_BY_BOUNDS = 20000,
    MOST_APPROXIMATE_DIGITS = 5000,
    MOST_POISSON_MEAN = 10000
};

/* Streaming is kept whenever it takes less than this, since it is exact. */
#define QUICK_SECONDS 0.05

struct reference dice_reference_of(const dice_roll *roll) {
    const struct dice_group *group = sums_are_outcomes(roll) ? sole_group(roll) : NULL;
    struct reference reference = {roll,
                                  .rows = roll_is_unbounded(roll) ? INFINITY : dice_roll_rows(roll),
                                  .bits = dice_roll_bits(roll), .whole = sums_are_outcomes(roll)};
    reference.has_counts =
        dice_roll_has_total(roll) && reference.bits * DIGITS_PER_BIT < MAX_NUMBER_LENGTH;
    reference.least = roll->unbounded_below ? -INFINITY : dice_rough_outcome(&reference, roll->min);
    reference.greatest =
        roll->unbounded_above ? INFINITY : dice_rough_outcome(&reference, roll->max);
    if (group && (uint64_t)roll->min == group->dice && roll->spacing == 1)
        reference.dice = group->dice, reference.sides = group->sides;
    if (!roll_is_numeric(roll))
        reference.names = dice_index_names(dice_outcome_names(roll), roll->list->count);
    return reference;
}

bool dice_reference_adopt(struct reference *reference, dice_roll *roll) {
    *reference = roll ? dice_reference_of(roll) : (struct reference){0};
    reference->owned = roll;
    return roll != NULL;
}

bool dice_reference_solve(struct reference *reference, const struct model *model, uint64_t dice,
                          uint64_t sides, dice_context *context) {
    dice_roll *roll = NULL;
    const bool ok = model ? dice_solve(&roll, model, NEED_COUNTS, context)
                          : dice_roll_plain(&roll, dice, sides, context) == DICE_OK;
    context->used.memory += ok ? dice_roll_bytes(roll) : 0;
    return dice_reference_adopt(reference, ok ? roll : NULL);
}

void dice_reference_free(struct reference *reference, dice_context *context) {
    dice_grid_release(reference->owned, context);
    dice_free(reference->names.sorted);
    *reference = (struct reference){0};
}

/* Its ends, the chance of the least, and two moments. */
static void summarise(double summary[5], const struct reference *reference, dice_context *context) {
    struct cursor cursor;
    struct exact moment;
    const int64_t least = reference->roll->min;
    mpz_inits(moment.numerator, moment.denominator, NULL);
    dice_cursor_start(&cursor, reference, 1, context);
    summary[0] = reference->least;
    summary[1] = reference->greatest;
    summary[2] =
        least > INT64_MIN ? dice_cursor_rough_chance(&cursor, event_between(least, least)) : 0;
    for (size_t i = 0; i < 2; i++)
        summary[3 + i] = dice_expect_statistic(&moment, reference->roll,
                                               i ? STATISTIC_VARIANCE : STATISTIC_MEAN, 0, context)
                             ? dice_rough_exact(&moment)
                             : 0;
    (void)dice_cursor_end(&cursor);
    mpz_clears(moment.numerator, moment.denominator, NULL);
}

bool dice_references_differ(const struct reference *a, const struct reference *b,
                            dice_context *context) {
    double own[5], other[5];
    summarise(own, a, context);
    summarise(other, b, context);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (own[i] != other[i] && !(fabs(own[i] - other[i]) < 1e-9 * fabs(own[i])))
            return true;
    return false;
}

/* ---- Keys. ---- */

static struct event beyond_all(const struct reference *reference) {
    const int64_t last = min_i64(reference->roll->max, INT64_MAX - 1);
    return event_between(last + 1, last);
}

struct event dice_locate_range(const struct reference *reference,
                               const struct number_range *range) {
    struct number_range above = *range, below = *range;
    above.has_high = below.has_low = false;
    const struct event from = dice_sums_in_range(reference->roll, &above);
    const struct event to = dice_sums_in_range(reference->roll, &below);
    if (event_is_empty(from))
        return beyond_all(reference);
    const int64_t first = max_i64(reference->roll->min, INT64_MIN + 2);
    return event_is_empty(to) ? event_between(first, first - 1)
                              : event_between(range->has_low ? event_low(from) : INT64_MIN,
                                              range->has_high ? event_high(to) : INT64_MAX);
}

/* The outcomes that round to a number at this place, or with LONG_MIN, that are the number. */
static struct event locate_near(const struct reference *reference, const mpq_t number, long place) {
    struct number_range range;
    dice_range_init(&range);
    range.has_low = range.has_high = true;
    mpq_set_ui(range.high, place > LONG_MIN, 1 + (place > LONG_MIN));
    dice_scale_by_ten(range.high, place > LONG_MIN ? place : 0);
    mpq_sub(range.low, number, range.high);
    mpq_add(range.high, number, range.high);
    const struct event key = dice_locate_range(reference, &range);
    dice_range_clear(&range);
    return key;
}

struct event dice_locate_number(const struct reference *reference, const mpq_t number) {
    return locate_near(reference, number, LONG_MIN);
}

static struct event locate_name(const struct reference *reference, struct input *input,
                                const struct cell *cells, size_t count) {
    struct text text = {0};
    for (size_t i = 0; i < count; i++)
        dice_text_printf(&text, "%s%s%s", count > 1 && i == 0 ? "(" : "",
                         dice_cell_text(input, &cells[i]),
                         count == 1      ? ""
                         : i + 1 < count ? ","
                                         : ")");
    const struct name *name = dice_find_name(&reference->names, text.data, text.length);
    dice_text_free(&text);
    return name ? event_between(name->sum, name->sum) : beyond_all(reference);
}

struct event dice_locate(const struct reference *reference, struct input *input,
                         const struct cell *cells, size_t count) {
    if (count > 1 || (cells->traits & IS_NAME))
        return locate_name(reference, input, cells, count);
    if (reference->whole && (cells->traits & (IS_WHOLE | IS_RANGE)) == IS_WHOLE &&
        cells->digits <= DBL_DIG && fabs(cells->value) < MOST_THROWS)
        return event_between(llround(cells->value), llround(cells->value));
    mpq_t number;
    mpq_init(number);
    const char *text = dice_cell_text(input, cells);
    const struct cell read = dice_scan_rational(number, text, cells->format);
    dice_scale_by_ten(number, read.length > 0 ? cells->place - read.place : 0);
    struct event key =
        read.length > 0 ? dice_locate_number(reference, number) : beyond_all(reference);
    if (cells->traits & IS_RANGE) {
        const char *high = text + cells->second; /* on percentile dice, 00 is 100 */
        (void)dice_scan_rational(number, strcmp(high, "00") == 0 ? "100" : high, 0);
        key.high = dice_locate_number(reference, number).high;
    } else if (key.low > key.high && !reference->whole && (read.traits & IS_DECIMAL) &&
               cells->place != 0 && cells->digits > 1) {
        /* 3.333 stands for 10/3 and 1.26765e30 for 2^100, if no other outcome rounds to it. */
        const struct event near = locate_near(
            reference, number, cells->place + to_long(max_i64(0, cells->digits - DBL_DIG + 1)));
        key = near.low == near.high ? near : key;
    }
    mpq_clear(number);
    return key;
}

struct event dice_related(struct event key, enum relation relation) {
    if ((relation == LESS_THAN && key.low == INT64_MIN) ||
        (relation == MORE_THAN && key.high == INT64_MAX))
        return empty_event();
    const int64_t low = relation == MORE_THAN                          ? key.high + 1
                        : relation == AT_MOST || relation == LESS_THAN ? INT64_MIN
                                                                       : key.low;
    const int64_t high = relation == LESS_THAN                           ? key.low - 1
                         : relation == AT_LEAST || relation == MORE_THAN ? INT64_MAX
                                                                         : key.high;
    return (struct event){low, high, low > INT64_MIN, high < INT64_MAX};
}

static bool has_outcome(const struct reference *reference, int64_t sum) {
    return reference->whole || (sum >= reference->roll->min && sum <= reference->roll->max);
}

double dice_rough_outcome(const struct reference *reference, int64_t sum) {
    return !reference->whole && has_outcome(reference, sum) &&
                   outcome_is_number(reference->roll, sum)
               ? dice_outcome_double(reference->roll, sum)
               : (double)sum;
}

void dice_put_outcome(struct text *out, const struct reference *reference, int64_t sum,
                      enum outcome_form form) {
    struct text outcome = {0};
    if (form == OUTCOME_IN_WORDS)
        text_put(out, reference->names.count > 0 ? "outcome " : "sum ");
    if (has_outcome(reference, sum))
        dice_outcome_put(&outcome, reference->roll, sum,
                         (struct outcome_style){.json = form == OUTCOME_IN_JSON});
    else
        text_put(&outcome, form == OUTCOME_IN_JSON ? "null" : "?");
    (form == OUTCOME_IN_JSON ? text_append : dice_put_shortened)(out, dice_text_string(&outcome),
                                                                 outcome.length);
    dice_text_free(&outcome);
}

/* ---- Right values. ---- */

mpfr_prec_t dice_comparison_bits(long digits) {
    return GUARD_BITS + to_long((double)digits / DIGITS_PER_BIT);
}

static mpfr_prec_t bits_to_ask(long digits) {
    return digits == ALL_DIGITS || digits > MOST_DIGITS_BY_BOUNDS
               ? EXACTLY
               : dice_comparison_bits(digits) + SPARE_BITS;
}

void dice_expect_whole(struct exact *value, int64_t whole) {
    set_i64(value->numerator, whole);
    mpz_set_ui(value->denominator, 1);
    value->tens = 0;
    value->approximate = false;
}

static void expect_ratio(struct exact *value, const mpz_t numerator, const mpz_t denominator) {
    dice_expect_whole(value, 0);
    mpz_set(value->numerator, numerator);
    mpz_set(value->denominator, denominator);
}

/* For a number that is not negative. */
static void expect_real(struct exact *value, const mpfr_t real) {
    mpfr_exp_t exponent;
    char *digits = mpfr_get_str(NULL, &exponent, 10, 0, real, MPFR_RNDN);
    dice_expect_whole(value, 0);
    mpz_set_str(value->numerator, digits, 10);
    value->approximate = !mpfr_zero_p(real);
    value->tens = value->approximate ? (long)exponent - (long)strlen(digits) : 0;
    mpfr_free_str(digits);
}

bool dice_expect_total(struct exact *value, const dice_roll *roll, dice_context *context) {
    dice_expect_whole(value, 1);
    return dice_check_total(roll, context) &&
           dice_roll_total(value->numerator, roll, context) == DICE_OK;
}

bool dice_expect_statistic(struct exact *value, const dice_roll *roll, enum statistic statistic,
                           long digits, dice_context *context) {
    struct bounds moment;
    dice_bounds_init(&moment);
    const bool ok = dice_need_numbers(roll, "a mean", context) &&
                    dice_roll_moment(&moment, roll, statistic == STATISTIC_MEAN ? 1 : 2,
                                     bits_to_ask(digits), context);
    expect_ratio(value, mpq_numref(moment.high), mpq_denref(moment.high));
    value->approximate = !bounds_are_exact(&moment);
    if (ok && statistic == STATISTIC_SD) {
        mpfr_t root;
        mpfr_init2(root, 2 * dice_comparison_bits(digits));
        mpfr_set_q(root, moment.high, MPFR_RNDN);
        mpfr_sqrt(root, root, MPFR_RNDN);
        expect_real(value, root);
        mpfr_clear(root);
    }
    dice_bounds_clear(&moment);
    return ok;
}

/* Multiplies by the outcome of a sum, or by the square of its distance from `centre`. */
static void weigh(struct exact *value, const dice_roll *roll, int64_t sum, mpq_srcptr centre,
                  bool squares) {
    mpq_t factor;
    mpq_init(factor);
    dice_outcome_number(factor, roll, sum);
    if (centre)
        mpq_sub(factor, factor, centre);
    if (squares)
        mpq_mul(factor, factor, factor);
    mpz_mul(value->numerator, value->numerator, mpq_numref(factor));
    mpz_mul(value->denominator, value->denominator, mpq_denref(factor));
    mpq_clear(factor);
}

bool dice_expect_quantile(struct exact *value, const dice_roll *roll, const mpq_t level,
                          dice_context *context) {
    int64_t sum;
    dice_expect_whole(value, 1);
    if (!dice_need_numbers(roll, "a quantile", context) ||
        !dice_quantile_sum(&sum, roll, level, context))
        return false;
    weigh(value, roll, sum, NULL, false);
    return true;
}

double dice_rough_exact(const struct exact *value) {
    if (mpz_sgn(value->numerator) == 0 || mpz_sgn(value->denominator) == 0)
        return 0;
    long above, below;
    const double ratio =
        mpz_get_d_2exp(&above, value->numerator) / mpz_get_d_2exp(&below, value->denominator);
    return ratio * exp2((double)(above - below) + (double)value->tens / DIGITS_PER_BIT);
}

/* ---- Cursors. ---- */

void dice_cursor_start(struct cursor *cursor, const struct reference *reference, double questions,
                       dice_context *context) {
    const dice_roll *roll = reference->roll;
    const bool unbounded = roll_is_unbounded(roll);
    *cursor = (struct cursor){reference, context, .from = INT64_MIN};
    mpz_inits(cursor->total, cursor->below, NULL);
    mpq_inits(cursor->mean, cursor->normal.mean, cursor->normal.variance, NULL);
    dice_row_init(&cursor->row, NULL);
    if (questions == 0)
        return;
    const struct event middle =
        unbounded
            ? event_between(0, 0)
            : event_of_row(offset_by(roll->min, distance(roll->min, roll->max) / 2), DICE_AT_MOST);
    struct cost asking = dice_chance_cost(roll, one_event(&middle), dice_comparison_bits(0));
    asking.seconds *= questions;
    struct row_plan plan;
    const bool streams = !unbounded && dice_roll_has_total(roll) &&
                         dice_rows_plan(&plan, roll, DICE_EXACTLY, ROW_BINARY, EXACTLY, context) &&
                         (roll->held || (dice_within_limits(plan.cost, context) &&
                                         plan.cost.seconds <= fmax(QUICK_SECONDS, asking.seconds)));
    cursor->failed =
        streams ? !dice_rows_start(&cursor->rows, &plan, context) ||
                      dice_roll_total(cursor->total, roll, context) != DICE_OK
                : !dice_afford(asking, "checking these rows", "check fewer at a time", context);
}

bool dice_cursor_end(struct cursor *cursor) {
    dice_row_clear(&cursor->row);
    dice_rows_free(cursor->rows);
    mpz_clears(cursor->total, cursor->below, NULL);
    mpq_clears(cursor->mean, cursor->normal.mean, cursor->normal.variance, NULL);
    return !cursor->failed;
}

bool dice_cursor_seek(struct cursor *cursor, int64_t from, int64_t to) {
    const dice_roll *roll = cursor->reference->roll;
    for (; !cursor->ended && !cursor->failed && (!cursor->started || cursor->sum < from);
         cursor->started = true) {
        cursor->from = from;
        if (cursor->rows) {
            mpz_add(cursor->below, cursor->below, cursor->row.count);
            cursor->ended = !dice_rows_peek(&cursor->sum, cursor->rows);
            cursor->failed =
                !cursor->ended && !dice_rows_take(&cursor->row, cursor->sum, cursor->rows);
        } else {
            cursor->failed =
                from <= roll->max &&
                !dice_roll_next(&cursor->sum, roll, max_i64(from, roll->min), cursor->context);
            cursor->ended = from > roll->max || cursor->sum > roll->max - roll->unbounded_above;
        }
    }
    return !cursor->ended && !cursor->failed && cursor->sum <= to;
}

static bool find_moments(struct cursor *cursor) {
    struct normal *normal = &cursor->normal;
    const dice_roll *roll = cursor->reference->roll;
    if (cursor->has_moments || !roll_is_numeric(roll))
        return cursor->has_moments;
    cursor->has_moments =
        dice_roll_statistic(cursor->mean, roll, DICE_STAT_MEAN, cursor->context) == DICE_OK &&
        dice_roll_statistic(normal->variance, roll, DICE_STAT_VARIANCE, cursor->context) ==
            DICE_OK &&
        mpq_sgn(normal->variance) > 0;
    mpq_set(normal->mean, cursor->mean);
    dice_unscale_moment(normal->mean, roll, 1);
    dice_unscale_moment(normal->variance, roll, 2);
    normal->origin = roll->min;
    normal->spacing = roll->spacing;
    return cursor->has_moments;
}

bool dice_cursor_offers(struct cursor *cursor, enum unit unit) {
    const struct reference *reference = cursor->reference;
    if (unit == UNIT_MOD || unit == UNIT_PROBABILITY_MOD)
        return dice_roll_has_total(reference->roll) && mpz_sgn(cursor->context->modulus) > 0;
    if (unit == UNIT_POISSON)
        return reference->whole && reference->roll->min == 0 && find_moments(cursor) &&
               mpq_cmp_ui(cursor->mean, MOST_POISSON_MEAN, 1) <= 0;
    if (unit == UNIT_NORMAL || unit == UNIT_DEVIATION_PRODUCT)
        return (unit != UNIT_NORMAL || dice_roll_is_linear(reference->roll)) &&
               find_moments(cursor);
    return is_among(unit, WAYS_UNITS)
               ? reference->has_counts
               : !is_among(unit, PRODUCT_UNITS) || reference->names.count == 0;
}

/* The ways to roll at most `end`, if the stream stands there. */
static bool count_up_to(mpz_t ways, const struct cursor *cursor, int64_t end) {
    const dice_roll *roll = cursor->reference->roll;
    if (end < roll->min)
        mpz_set_ui(ways, 0);
    else if (end >= roll->max)
        mpz_set(ways, cursor->total);
    else if (!cursor->started || cursor->ended || end + 1 < cursor->from || end > cursor->sum)
        return false;
    else if (end == cursor->sum)
        mpz_add(ways, cursor->below, cursor->row.count);
    else
        mpz_set(ways, cursor->below);
    return true;
}

/* An exact one is the ways over the roll's total, if it has one. */
static void find_chance(struct exact *value, struct cursor *cursor, struct event_set events,
                        long digits) {
    const struct event event = events.count == 1 ? *events.parts : empty_event();
    const bool streams = cursor->rows && events.count == 1;
    dice_expect_whole(value, 0);
    if (streams && cursor->started && !cursor->ended && event.low == cursor->sum &&
        event.high == cursor->sum) {
        expect_ratio(value, cursor->row.count, cursor->total);
    } else if (streams && count_up_to(value->numerator, cursor, event_high(event)) &&
               count_up_to(value->denominator, cursor,
                           max_i64(event_low(event), INT64_MIN + 1) - 1)) {
        mpz_sub(value->numerator, value->numerator, value->denominator);
        mpz_set(value->denominator, cursor->total);
    } else if (!cursor->failed) {
        struct row row;
        dice_row_init(&row, NULL);
        cursor->failed =
            !dice_roll_chance(&row, cursor->reference->roll, events,
                              bits_to_ask(cursor->rows ? ALL_DIGITS : digits), cursor->context);
        if (!cursor->failed && row.form == ROW_BOUNDED)
            expect_real(value, row.chance.high);
        else if (!cursor->failed)
            expect_ratio(value, row.count, row_total(&row));
        dice_row_clear(&row);
    }
}

/* The approximation is irrational; it is taken to many more digits than the column shows. */
static void approximate(struct exact *value, struct cursor *cursor, struct event_set events,
                        enum unit unit, long digits) {
    const struct precision precision = {
        DICE_DIGITS, (uint64_t)min_i64(max_i64(digits, 0), MOST_APPROXIMATE_DIGITS) + GUARD_DIGITS,
        0};
    const bool is_defined = events.count == 1 && dice_cursor_offers(cursor, unit);
    const int64_t end = !is_defined             ? 0
                        : events.parts->has_low ? events.parts->low
                                                : events.parts->high;
    struct text text = {0};
    if (is_defined && unit == UNIT_NORMAL && dice_normal_reaches(&cursor->normal, end))
        dice_normal_put(&text, &cursor->normal, events, precision);
    if (is_defined && unit == UNIT_POISSON && dice_poisson_reaches(cursor->mean, end))
        dice_poisson_put(&text, cursor->mean, events, precision);
    dice_expect_whole(value, 0);
    (void)dice_scan_numeral(value, text.length > 0 ? dice_text_string(&text) : "0", ANY_EXPONENT);
    dice_text_free(&text);
}

static void overflow(mpz_t value, struct overflow how) {
    if (how.bits == 0 || mpz_sizeinbase(value, 2) <= how.bits - how.is_signed)
        return;
    if (how.saturates) {
        mpz_ui_pow_ui(value, 2, how.bits - how.is_signed);
        mpz_sub_ui(value, value, 1);
    } else {
        (how.is_signed && mpz_tstbit(value, how.bits - 1) ? mpz_cdiv_r_2exp : mpz_fdiv_r_2exp)(
            value, value, how.bits);
    }
}

/* Turns a chance into a unit that depends on nothing else. */
static void express(struct exact *value, enum unit unit, const mpz_t modulus) {
    mpz_ptr ways = value->numerator, total = value->denominator;
    /* Beside a chance below the least exponent, the rest is 1 to any precision. */
    if (is_among(unit, ODDS_UNITS) && value->tens >= -MAX_EXPONENT) {
        mpz_t power;
        mpz_init(power);
        mpz_ui_pow_ui(power, 10, (unsigned long)(value->tens < 0 ? -value->tens : 0));
        mpz_mul(total, total, power);
        mpz_sub(total, total, ways);
        mpz_clear(power);
        value->tens = 0;
    }
    value->tens += unit == UNIT_PERCENT ? 2 : unit == UNIT_PER_MILLE ? 3 : 0;
    if (unit == UNIT_ONE_IN || unit == UNIT_TOTAL || unit == UNIT_ODDS_AGAINST) {
        mpz_swap(ways, total);
        value->tens = -value->tens;
    }
    if (unit == UNIT_PROBABILITY_MOD && mpz_sgn(modulus) > 0 && mpz_invert(total, total, modulus))
        mpz_mul(ways, ways, total);
    if ((unit == UNIT_MOD || unit == UNIT_PROBABILITY_MOD) && mpz_sgn(modulus) > 0)
        mpz_mod(ways, ways, modulus);
    if (is_among(unit, WAYS_UNITS))
        mpz_set_ui(total, 1);
    if (mpz_sgn(total) < 0) {
        mpz_neg(total, total);
        mpz_neg(ways, ways);
    }
}

void dice_cursor_value(struct exact *value, struct cursor *cursor, struct event_set events,
                       const struct meaning *meaning, struct arithmetic arithmetic, long digits) {
    const dice_roll *roll = cursor->reference->roll;
    const enum unit unit = meaning->unit;
    if (is_among(unit, APPROXIMATE_UNITS)) {
        approximate(value, cursor, events, unit, digits);
        return;
    }
    if (is_among(unit, WAYS_UNITS) && !dice_roll_has_total(roll)) {
        dice_expect_whole(value, -1); /* no count is right */
        return;
    }
    const bool is_faulty = arithmetic.count.bits || arithmetic.total.bits || arithmetic.divisor;
    find_chance(value, cursor, events,
                is_faulty || is_among(unit, WAYS_UNITS) ? ALL_DIGITS : digits);
    overflow(value->numerator, arithmetic.count);
    overflow(value->denominator, arithmetic.total);
    if (arithmetic.divisor)
        mpz_set(value->denominator, arithmetic.divisor);
    if (is_among(unit, PRODUCT_UNITS) && mpz_sgn(value->numerator) != 0 && cursor->started &&
        !cursor->ended && dice_cursor_offers(cursor, unit))
        weigh(value, roll, cursor->sum, unit == UNIT_DEVIATION_PRODUCT ? cursor->mean : NULL,
              unit != UNIT_PRODUCT);
    express(value, unit, cursor->context->modulus);
}

double dice_cursor_rough_chance(struct cursor *cursor, struct event event) {
    struct exact chance;
    mpz_inits(chance.numerator, chance.denominator, NULL);
    find_chance(&chance, cursor, one_event(&event), 0);
    const double rough = dice_rough_exact(&chance);
    mpz_clears(chance.numerator, chance.denominator, NULL);
    return rough;
}
