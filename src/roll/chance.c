/* The chance of an event: by counts or by bounds, whichever is cheaper. */
#include "roll/query.h"

#include "roll/copies.h"
#include "roll/lazy.h"
#include "roll/tuning.h"
#include "roll/ways.h"

/* A value that this many more bits leave on a boundary is almost surely a tie. */
enum { MOST_EXTRA_BITS = 1500, ESTIMATE_BITS = 12 };

mpfr_prec_t dice_more_bits(mpfr_prec_t bits, mpfr_prec_t first) {
    if (bits == EXACTLY || bits - first > MOST_EXTRA_BITS)
        return EXACTLY;
    return bits + 3 * (bits < MOST_EXTRA_BITS ? bits : MOST_EXTRA_BITS);
}

bool dice_fail_on_tie(const char *boundary, dice_context *context) {
    if (context->status != DICE_OVER_LIMIT && context->status != DICE_BAD_INPUT)
        return false;
    /* The reason stands, but its advice was for someone who asked for an exact value. */
    if (context->status == DICE_BAD_INPUT)
        return FAIL(context, DICE_BAD_INPUT,
                    "a value lies on %s, or so near that only its exact form can tell; %.*s; %s",
                    boundary, (int)strcspn(dice_message(context), ";"), dice_message(context),
                    wording(context, "a fixed number of --places, or a --depth, may settle it",
                            "a fixed number of places, or a depth, may settle it"));
    return FAIL(context, context->status,
                "a value lies on %s, or so near that only its exact form can tell; %s", boundary,
                dice_message(context));
}

bool dice_roll_clip(int64_t *low, int64_t *high, const dice_roll *roll, struct event event) {
    *low = event_low(event) < roll->min ? roll->min : event_low(event);
    *high = event_high(event) > roll->max ? roll->max : event_high(event);
    if (*low > *high)
        return false;
    const uint64_t before = distance(roll->min, *low);
    const uint64_t first = before / roll->spacing + (before % roll->spacing != 0);
    const uint64_t last = steps_to(roll, *high);
    if (first > last)
        return false;
    *low = sum_after(roll, first);
    if (*high != roll->max)
        *high = sum_after(roll, last);
    return true;
}

static bool covers_all(const dice_roll *roll, int64_t low, int64_t high) {
    return low == roll->min && high == roll->max;
}

/* 0 or 1. */
static bool set_certain(struct row *row, bool happens, const dice_roll *roll, mpfr_prec_t bits,
                        dice_context *context) {
    dice_row_set_ratio(row, happens, 1);
    if (bits != EXACTLY || !dice_roll_has_total(roll))
        return true;
    if (dice_roll_total(row->total, roll, context) != DICE_OK)
        return false;
    mpz_mul(row->count, row->count, row->total);
    return true;
}

static struct cost counting_cost(const dice_roll *roll, int64_t low, int64_t high) {
    const struct cost ways = dice_ways_cost(roll, low, high);
    return roll->held ? ways : cost_sum(ways, dice_number_cost(dice_roll_bits(roll)));
}

/* Whether a roll is a fair sum whose counts are not sure to be cheaper than bounds. */
static bool may_enclose(const dice_roll *roll, int64_t low, int64_t high) {
    return roll_is_fair(roll) && roll->fair.count > 0 &&
           (roll->prefers_bounds ||
            counting_cost(roll, low, high).seconds >= LEAST_ENCLOSURE_SECONDS);
}

/* The same fair sum as a lazy roll, if bounds are the cheaper; otherwise NULL. */
static dice_roll *lazy_twin(const dice_roll *roll, int64_t low, int64_t high, mpfr_prec_t bits) {
    if (bits == EXACTLY || !may_enclose(roll, low, high))
        return NULL;
    const double seconds = counting_cost(roll, low, high).seconds;
    dice_roll *twin = dice_roll_twin(roll);
    /* The twin can count too, only less directly, so a long count needs no comparison. */
    if (roll->prefers_bounds || seconds > LONG_COUNT_SECONDS ||
        twin->lazy->methods->cost(twin, low, high, bits).seconds < seconds)
        return twin;
    dice_roll_free(twin);
    return NULL;
}

static bool range_chance(struct row *row, const dice_roll *roll, int64_t low, int64_t high,
                         mpfr_prec_t bits, dice_context *context) {
    if (roll->lazy && covers_all(roll, low, high) && !(roll->list && roll->inexact_ends))
        return set_certain(row, true, roll, bits, context);
    if (roll->lazy) {
        const bool counts = bits == EXACTLY && dice_roll_has_total(roll);
        return (!counts || dice_afford_number(dice_roll_bits(roll), context)) &&
               roll->lazy->methods->chance(row, roll, low, high, bits, context) &&
               (bits != EXACTLY || dice_afford_number(bits_of(row_total(row)), context));
    }
    dice_roll *twin = context->method == DICE_METHOD_AUTO ? lazy_twin(roll, low, high, bits) : NULL;
    if (twin) {
        const bool ok = range_chance(row, twin, low, high, bits, context);
        dice_roll_free(twin);
        return ok;
    }
    dice_row_make_exact(row);
    return dice_count_ways(row->count, roll, low, high, context) &&
           dice_roll_total(row->total, roll, context) == DICE_OK;
}

static void add_rows(struct row *sum, const struct row *part, mpfr_prec_t bits) {
    if (sum->form == ROW_BINARY && part->form == ROW_BINARY) {
        if (mpz_cmp(sum->total, part->total) == 0) {
            mpz_add(sum->count, sum->count, part->count);
            return;
        }
        mpz_mul(sum->count, sum->count, part->total);
        mpz_addmul(sum->count, part->count, sum->total);
        mpz_mul(sum->total, sum->total, part->total);
        return;
    }
    struct interval a, b;
    dice_interval_init(&a, bits);
    dice_interval_init(&b, bits);
    dice_row_bounds(&a, sum);
    dice_row_bounds(&b, part);
    dice_interval_add(dice_row_make_bounded(sum, bits), &a, &b);
    dice_interval_clear(&a);
    dice_interval_clear(&b);
}

/* Bounds on a union that reach 1 cannot say whether it is 1, so look for a sum that it misses. */
static bool settle_certainty(struct row *row, const dice_roll *roll, struct event_set events,
                             dice_context *context) {
    int64_t sum = roll->min;
    for (size_t i = 0; i < events.count && event_low(events.parts[i]) <= sum; i++) {
        const int64_t high = event_high(events.parts[i]);
        if (high >= roll->max) {
            dice_row_set_ratio(row, 1, 1);
            return true;
        }
        if (high >= sum && !dice_roll_next(&sum, roll, high + 1, context))
            return false;
    }
    dice_interval_cap(&row->chance);
    return true;
}

/* For a roll with no sums. */
bool dice_roll_chance(struct row *row, const dice_roll *roll, struct event_set events,
                      mpfr_prec_t bits, dice_context *context) {
    if (roll->lazy && roll->lazy->methods->set_chance && events.outcomes)
        return roll->lazy->methods->set_chance(row, roll, events.outcomes, bits, context);
    struct row part;
    dice_row_init(&part, NULL);
    size_t parts = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < events.count; i++) {
        int64_t low = 0;
        int64_t high = 0;
        if (!dice_roll_clip(&low, &high, roll, events.parts[i]))
            continue;
        ok = dice_check_method(roll, context) &&
             range_chance(parts == 0 ? row : &part, roll, low, high, bits, context);
        if (ok && parts++ > 0)
            add_rows(row, &part, bits);
    }
    dice_row_clear(&part);
    if (ok && parts == 0)
        return set_certain(row, false, roll, bits, context);
    if (ok && parts > 1 && row->form == ROW_BOUNDED && mpfr_cmp_ui(row->chance.high, 1) >= 0 &&
        !roll->inexact_ends)
        return settle_certainty(row, roll, events, context);
    return ok;
}

static struct cost range_cost(const dice_roll *roll, int64_t low, int64_t high, mpfr_prec_t bits) {
    if (roll->lazy)
        return roll->lazy->methods->cost && !covers_all(roll, low, high)
                   ? roll->lazy->methods->cost(roll, low, high, bits)
                   : (struct cost){0, 0, 0};
    dice_roll *twin = lazy_twin(roll, low, high, bits);
    const struct cost cost =
        twin ? range_cost(twin, low, high, bits) : counting_cost(roll, low, high);
    dice_roll_free(twin);
    return cost;
}

struct cost dice_chance_cost(const dice_roll *roll, struct event_set events, mpfr_prec_t bits) {
    struct cost cost = {0, 0, 0};
    for (size_t i = 0; i < events.count; i++) {
        int64_t low = 0;
        int64_t high = 0;
        if (!dice_roll_clip(&low, &high, roll, events.parts[i]))
            continue;
        const struct cost part = range_cost(roll, low, high, bits);
        cost.seconds += part.seconds;
        cost.memory = fmax(cost.memory, part.memory);
    }
    return cost;
}

bool dice_event_ways(mpz_t ways, const dice_roll *roll, struct event event, dice_context *context) {
    int64_t low = 0;
    int64_t high = 0;
    if (!dice_check_total(roll, context))
        return false;
    if (!dice_roll_clip(&low, &high, roll, event)) {
        mpz_set_ui(ways, 0);
        return true;
    }
    if (!dice_check_method(roll, context))
        return false;
    if (!roll->lazy)
        return dice_count_ways(ways, roll, low, high, context);
    struct row row;
    dice_row_init(&row, NULL);
    const bool ok = range_chance(&row, roll, low, high, EXACTLY, context);
    mpz_swap(ways, row.count);
    dice_row_clear(&row);
    return ok;
}

bool dice_roll_bounds(struct interval *chance, const dice_roll *roll, struct event event,
                      mpfr_prec_t bits, dice_context *context) {
    struct row row;
    dice_row_init(&row, NULL);
    const bool ok = dice_roll_chance(&row, roll, one_event(&event), bits, context);
    if (ok)
        dice_row_bounds(chance, &row);
    dice_row_clear(&row);
    return ok;
}

bool dice_roll_may_give(bool *possible, const dice_roll *roll, struct event event,
                        dice_context *context) {
    struct row row;
    dice_row_init(&row, NULL);
    const bool ok = dice_roll_chance(&row, roll, one_event(&event), ESTIMATE_BITS, context);
    *possible = ok && !dice_row_is_zero(&row);
    dice_row_clear(&row);
    return ok;
}

/* Doubles the stride until it passes a possible sum, and then halves it. */
bool dice_search_next(int64_t *sum, const dice_roll *roll, int64_t from, dice_context *context) {
    bool passed = false;
    for (uint64_t width = 1; from < roll->max;) {
        width = min_u64(width, distance(from, roll->max));
        bool possible = false;
        if (!dice_roll_may_give(&possible, roll, event_between(from, offset_by(from, width - 1)),
                                context))
            return false;
        if (possible && width == 1)
            break;
        passed = passed || possible;
        if (!possible)
            from = offset_by(from, width);
        width = passed || width > INT64_MAX ? width - width / 2 : 2 * width;
    }
    *sum = from;
    return true;
}

bool dice_roll_next(int64_t *sum, const dice_roll *roll, int64_t from, dice_context *context) {
    int64_t high = 0;
    dice_roll_clip(sum, &high, roll, event_between(from, roll->max));
    if (roll->held)
        *sum = roll->held->outcomes[dice_dist_rows_below(roll->held, *sum)];
    const bool at_end = *sum == roll->max || (*sum == roll->min && !roll->unbounded_below);
    if (!roll->lazy || (at_end && !roll->inexact_ends) || *sum == INT64_MAX)
        return true;
    return roll->lazy->methods->next ? roll->lazy->methods->next(sum, roll, *sum, context)
                                     : dice_search_next(sum, roll, *sum, context);
}

bool dice_roll_estimate(double *log_chance, const dice_roll *roll, int64_t sum, dice_view view,
                        double least, dice_context *context) {
    const struct event event = event_of_row(sum, view);
    int64_t low = 0;
    int64_t high = 0;
    *log_chance = -INFINITY;
    if (!dice_roll_clip(&low, &high, roll, event))
        return true;
    dice_roll *twin = may_enclose(roll, low, high) ? dice_roll_twin(roll) : NULL;
    const dice_roll *asked = twin ? twin : roll;
    *log_chance =
        covers_all(roll, low, high) ? 0
        : asked->lazy && asked->lazy->methods->estimate
            ? asked->lazy->methods->estimate(asked, view == DICE_AT_MOST ? high : low, view)
            : NAN;
    bool ok = true;
    if (isnan(*log_chance)) {
        struct row row;
        dice_row_init(&row, NULL);
        row.negligible_bits = -least / DIGITS_PER_BIT;
        ok = dice_roll_chance(&row, roll, one_event(&event), ESTIMATE_BITS, context);
        *log_chance = ok ? dice_row_log(&row) : 0;
        dice_row_clear(&row);
    }
    dice_roll_free(twin);
    return ok;
}
