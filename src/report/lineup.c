#include "report/lineup.h"

#include "cells/approximation.h"
#include "grid/visit.h"
#include "number/parse.h"
#include "roll/align.h"

/* An unbounded roll's table ends once less than 10^-TABLE_TAIL remains, or 10^-TERMINAL_TAIL for a
 * reader at a terminal. A picture shows nothing of the last 10^-PICTURE_TAIL, unless it is
 * logarithmic. */
enum { TABLE_TAIL = 12, TERMINAL_TAIL = 6, PICTURE_TAIL = 5, DEEPEST_TAIL = 100000 };

static long tail_for(const struct layout *layout) {
    if (layout_is_picture(layout))
        return layout->logarithmic ? TABLE_TAIL : PICTURE_TAIL;
    return layout->terminal ? TERMINAL_TAIL : TABLE_TAIL;
}

/* The innermost sum beyond which less than 10^-tail remains, or half that if the other end is open
 * too. A quantile would stop at exactly that much, so the level is a little further out. */
static bool find_end(int64_t *end, const dice_roll *roll, bool upper, long tail,
                     dice_context *context) {
    mpq_t level;
    mpq_init(level);
    mpz_ui_pow_ui(mpq_denref(level), 10, 2UL * TABLE_TAIL);
    mpz_sub_ui(mpq_numref(level), mpq_denref(level), 1);
    mpq_div_2exp(level, level, roll->unbounded_above && roll->unbounded_below);
    dice_scale_by_ten(level, -tail);
    if (upper)
        mpz_sub(mpq_numref(level), mpq_denref(level), mpq_numref(level));
    const bool ok = dice_quantile_sum(end, roll, level, context);
    mpq_clear(level);
    return ok;
}

/* Where the rows stop at an open end. If they start beyond that, they go on until as small a share
 * of them remains. */
static bool default_end(int64_t *end, const dice_roll *roll, bool upper, struct event asked,
                        const struct report *report) {
    const int64_t start = upper ? event_low(asked) : event_high(asked);
    const long tail = tail_for(&report->layout);
    double rest = 0;
    if (!find_end(end, roll, upper, tail, report->context))
        return false;
    if (upper ? *end >= start : *end <= start)
        return true;
    if (!dice_roll_estimate(&rest, roll, start, upper ? DICE_AT_LEAST : DICE_AT_MOST, -DEEPEST_TAIL,
                            report->context))
        return false;
    return rest > -DEEPEST_TAIL
               ? find_end(end, roll, upper, tail + lround(-rest), report->context)
               : FAIL(report->context, DICE_BAD_INPUT, "so far out, --rows needs both of its ends");
}

struct event dice_lineup_span(const struct lineup *lineup, size_t first, size_t count) {
    struct event span = empty_event();
    for (const struct event *window = &lineup->windows[first]; count > 0; count--, window++) {
        if (window->low <= window->high) {
            span.low = min_i64(window->low, span.low);
            span.high = max_i64(window->high, span.high);
        }
    }
    return span;
}

struct event dice_event_of_outcome(const dice_roll *roll, struct roll_sum outcome, dice_view view) {
    if (roll == outcome.roll || (sums_are_outcomes(roll) && sums_are_outcomes(outcome.roll)))
        return event_of_row(outcome.sum, view);
    if (outcome_is_number(outcome.roll, outcome.sum)) {
        mpq_t number;
        mpq_init(number);
        dice_outcome_number(number, outcome.roll, outcome.sum);
        const struct event event = dice_sums_of_row(roll, number, view);
        mpq_clear(number);
        return event;
    }
    /* Text and tuples have no cumulative views. */
    for (int64_t low = 0, high = roll_is_numeric(roll) ? -1 : roll->max; low <= high;) {
        const int64_t middle = low + (high - low) / 2;
        const int order = compare_outcomes((struct roll_sum){roll, middle}, outcome);
        if (order == 0)
            return event_of_row(middle, view);
        if (order < 0)
            low = middle + 1;
        else
            high = middle - 1;
    }
    return empty_event();
}

static bool choose_window(struct event *window, const dice_roll *roll,
                          const struct report *report) {
    const struct number_range *rows = &report->question->rows;
    const struct event asked =
        rows->has_low || rows->has_high ? dice_sums_in_range(roll, rows) : (struct event){0};
    *window =
        event_between(max_i64(event_low(asked), roll->min), min_i64(event_high(asked), roll->max));
    return (!roll->unbounded_above || asked.has_high ||
            default_end(&window->high, roll, true, asked, report)) &&
           (!roll->unbounded_below || asked.has_low ||
            default_end(&window->low, roll, false, asked, report));
}

/* The least and the greatest numbers that some rolls show. Their rolls are NULL if there are none.
 */
struct extremes {
    struct roll_sum least, greatest;
};

static struct extremes extremes_of(const struct lineup *lineup, size_t first, size_t count) {
    struct extremes extremes = {0};
    for (size_t i = first; i < first + count; i++) {
        const dice_roll *roll = lineup->rolls[i];
        const struct roll_sum low = {roll, lineup->windows[i].low};
        struct roll_sum high = {roll, lineup->windows[i].high};
        if (roll->list)
            high.sum = min_i64(high.sum, (int64_t)roll->list->numbers - 1);
        if (low.sum > high.sum)
            continue;
        if (!extremes.least.roll || compare_outcomes(low, extremes.least) < 0)
            extremes.least = low;
        if (!extremes.greatest.roll || compare_outcomes(high, extremes.greatest) > 0)
            extremes.greatest = high;
    }
    return extremes;
}

static struct event sums_between(const dice_roll *roll, struct extremes extremes) {
    if (!extremes.least.roll)
        return empty_event();
    return event_between(dice_event_of_outcome(roll, extremes.least, DICE_AT_LEAST).low,
                         dice_event_of_outcome(roll, extremes.greatest, DICE_AT_MOST).high);
}

/* Beside other rolls, an unbounded one goes on as far as any of them. */
static void extend_windows(struct lineup *lineup, size_t first, size_t count) {
    const struct extremes extremes = extremes_of(lineup, first, count);
    for (size_t i = first; i < first + count; i++) {
        const dice_roll *roll = lineup->rolls[i];
        struct event *window = &lineup->windows[i];
        const struct event shown = sums_between(roll, extremes);
        if (roll->unbounded_above)
            window->high = max_i64(window->high, shown.high);
        if (roll->unbounded_below)
            window->low = min_i64(window->low, shown.low);
    }
}

/* The option that asks for the outcomes to be numbers, if any does. */
static const char *numeric_option(const struct report *report) {
    const struct layout *layout = &report->layout;
    const struct number_range *rows = &report->question->rows;
    if (layout->view != DICE_EXACTLY)
        return wording(report->context, layout->view == DICE_AT_LEAST ? "--at-least" : "--at-most",
                       "a cumulative view");
    return rows->has_low || rows->has_high ? "--rows" : NULL;
}

static bool check_rolls(struct lineup *lineup, struct report *report) {
    const char *option = numeric_option(report);
    lineup->numeric = lineup->plain = true;
    for (size_t i = 0; i < lineup->count; i++) {
        const dice_roll *roll = lineup->rolls[i];
        dice_report_keep_roll(report, i, roll);
        lineup->numeric &= roll_is_numeric(roll);
        lineup->plain &= sums_are_outcomes(roll);
        if ((option && !dice_need_numbers(roll, option, report->context)))
            return false;
    }
    return true;
}

static bool prepare(struct lineup *lineup, struct report *report) {
    lineup->windows = dice_alloc(lineup->count, sizeof *lineup->windows);
    lineup->sources = dice_alloc(lineup->count, sizeof *lineup->sources);
    /* Counts that a roll cannot have are refused before the search for its end. */
    for (size_t i = 0; i < lineup->count; i++)
        if (!dice_value_source_init(&lineup->sources[lineup->source_count++], lineup->rolls[i],
                                    &report->layout, report->context))
            return false;
    for (size_t i = 0; i < lineup->count; i++)
        if (!choose_window(&lineup->windows[i], lineup->rolls[i], report))
            return false;
    for (size_t first = 0; first < lineup->count; first += report->width)
        extend_windows(lineup, first, report->width);
    const struct extremes extremes = extremes_of(lineup, 0, lineup->count);
    for (size_t i = 0; i < lineup->count; i++) {
        const struct event shown = sums_between(lineup->rolls[i], extremes);
        if (!event_is_empty(shown) &&
            !dice_check_approximations(&lineup->sources[i], shown, report->context))
            return false;
        dice_report_keep_total(report, i, &lineup->sources[i]);
    }
    return true;
}

static bool keep_roll(dice_roll *roll, size_t index, void *data) {
    ((struct lineup *)data)->owned[index] = roll;
    return true;
}

bool dice_lineup_solve(struct lineup *lineup, struct report *report) {
    static const struct grid_visitor keeper = {.visit = keep_roll};
    lineup->owned = dice_alloc(report->count, sizeof(dice_roll *));
    lineup->rolls = (const dice_roll *const *)lineup->owned;
    lineup->count = report->count;
    const bool shares_axis = layout_is_picture(&report->layout) && !report_sweep(report);
    return dice_grid_visit(report->grid, dice_report_need(report), &keeper, lineup,
                           report->context) &&
           check_rolls(lineup, report) &&
           dice_share_texts(lineup->owned, lineup->count, report->context) &&
           (!shares_axis || dice_align_rolls(lineup->owned, lineup->count, report->context)) &&
           prepare(lineup, report);
}

bool dice_lineup_borrow(struct lineup *lineup, struct roll_list list, struct report *report) {
    lineup->rolls = list.rolls;
    lineup->count = list.count;
    return check_rolls(lineup, report) && prepare(lineup, report);
}

void dice_lineup_clear(struct lineup *lineup, dice_context *context) {
    for (size_t i = 0; i < lineup->source_count; i++)
        dice_value_source_clear(&lineup->sources[i]);
    for (size_t i = 0; lineup->owned && i < lineup->count; i++)
        dice_grid_release(lineup->owned[i], context);
    dice_free(lineup->owned);
    dice_free(lineup->windows);
    dice_free(lineup->sources);
}
