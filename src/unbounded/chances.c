/* The chances and the possible outcomes of a refined roll. */
#include "unbounded/query.h"

/* ---- From the roll's sums to those of a level, and back. ---- */

static bool is_numeric(const struct refined *refined) {
    return !refined->listing || roll_is_numeric(refined->listing);
}

static int64_t last_listed(const struct refined *refined) {
    return refined->listing->max;
}

/* A gap stands for the listed number below it, or else for the first. */
static void outcome_of(mpq_t number, const dice_roll *roll, int64_t sum) {
    const struct refined *refined = refined_of(roll);
    if (refined->listing) {
        dice_outcome_number(number, refined->listing,
                            refined->has_gaps ? max_i64(sum - 1, 0) / 2 : sum);
        return;
    }
    set_whole(number, sum);
    mpq_mul(number, number, refined->step);
    mpq_add(number, number, refined->offset);
}

/* A gap that the range only reaches into is left out. */
static struct event sums_among_gaps(const dice_roll *roll, const struct number_range *range) {
    const dice_roll *listing = refined_of(roll)->listing;
    const struct event listed = dice_sums_in_range(listing, range);
    if (event_is_empty(listed))
        return listed;
    return event_between(range->has_low ? 2 * max_i64(event_low(listed), 0) + 1 : roll->min,
                         range->has_high ? 2 * min_i64(event_high(listed), listing->max) + 1
                                         : roll->max);
}

static void aim_at_range(struct goal *goal, const struct number_range *numbers) {
    *goal = (struct goal){.outer = ANY_RANGE, .inner = ANY_RANGE};
    if (numbers->has_low) {
        const struct range low = dice_range_of_number(numbers->low);
        goal->outer.low = low.low;
        goal->inner.low = numbers->excludes_low ? nextafter(low.high, INFINITY) : low.high;
    }
    if (numbers->has_high) {
        const struct range high = dice_range_of_number(numbers->high);
        goal->outer.high = high.high;
        goal->inner.high = numbers->excludes_high ? nextafter(high.low, -INFINITY) : high.low;
    }
}

/* Widens the goal to take in some listed outcomes. Only a mismatch with no ends can hold one that
 * is no number. */
static void aim_at_listed(struct goal *goal, const dice_roll *roll, int64_t low, int64_t high) {
    for (int64_t sum = low; sum <= high; sum++) {
        const struct value value = roll->list->values[sum];
        const struct range number = dice_range_of_value(value, &roll->list->store);
        goal->outer = range_hull(goal->outer, is_number(value) ? number : point_range(-INFINITY));
        goal->size_limit =
            fmax(goal->size_limit, 1 + dice_size_of_value(value, &roll->list->store));
    }
}

void dice_query_init(struct query *query, const dice_roll *roll, int64_t low, int64_t high) {
    struct refined *refined = refined_of(roll);
    struct number_range *numbers = &query->numbers;
    *query = (struct query){.refined = refined,
                            .low = low,
                            .high = high,
                            .goal = {.outer = EMPTY_RANGE, .inner = EMPTY_RANGE}};
    dice_range_init(numbers);
    if (!is_numeric(refined)) {
        aim_at_listed(&query->goal, refined->listing, low, high);
        return;
    }
    numbers->has_low = low > roll->min;
    numbers->has_high = high < roll->max;
    numbers->excludes_low = refined->has_gaps && low % 2 == 0;
    numbers->excludes_high = refined->has_gaps && high % 2 == 0;
    if (numbers->has_low)
        outcome_of(numbers->low, roll, low);
    if (numbers->has_high)
        outcome_of(numbers->high, roll, high + numbers->excludes_high);
    aim_at_range(&query->goal, numbers);
}

/* The least sum of `roll` whose outcome is not below this one of `other`, or with `past` above it.
 */
static int64_t place_among(const dice_roll *roll, const dice_roll *other, int64_t sum, bool past) {
    int64_t low = roll->min;
    for (int64_t high = roll->max + 1; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (dice_outcome_order(roll, middle, other, sum) < past)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The sums of `own` for the outcomes of the listing from `low` to `high`. */
static struct event sums_of_listed(const dice_roll *own, const dice_roll *listing, int64_t low,
                                   int64_t high) {
    const int64_t first = place_among(own, listing, low, false);
    if (low == high && first <= own->max)
        return event_between(first, first - (dice_outcome_order(own, first, listing, low) > 0));
    return event_between(first, place_among(own, listing, high, true) - 1);
}

struct event dice_event_in_level(const struct level *level, const struct query *query) {
    return is_numeric(query->refined)
               ? dice_sums_in_range(level->roll, &query->numbers)
               : sums_of_listed(level->roll, query->refined->listing, query->low, query->high);
}

static void weigh_unlisted(struct row *row, const dice_roll *own, const dice_roll *listing) {
    const struct dist *rows = own->held;
    dice_row_set_ratio(row, 0, 1);
    mpz_set(row->total, rows->total);
    int64_t listed = 0;
    for (size_t i = 0; i < rows->length; i++) {
        int order = 1;
        while (listed <= listing->max &&
               (order = dice_outcome_order(listing, listed, own, rows->outcomes[i])) < 0)
            listed++;
        if (order != 0)
            mpz_add(row->count, row->count, rows->weights[i]);
    }
}

bool dice_level_chance(struct row *row, const struct level *level, const struct query *query,
                       mpfr_prec_t bits, dice_context *context) {
    if (query->unlisted) {
        if (!level->roll->held)
            return FAIL(context, DICE_OVER_LIMIT,
                        "that needs the roll's table, which is over the limit");
        weigh_unlisted(row, level->roll, query->refined->listing);
        return true;
    }
    const struct event event = query->set ? empty_event() : dice_event_in_level(level, query);
    struct event_set events = one_event(&event);
    const bool ok = (!query->set || dice_sums_in_set(&events, level->roll, query->set, context)) &&
                    dice_roll_chance(row, level->roll, events, bits, context);
    if (query->set)
        dice_free((void *)events.parts);
    return ok;
}

/* Whether the level's roll and the refined one give each outcome the same sum. */
static bool shares_sums(const dice_roll *own, const dice_roll *roll) {
    const struct refined *refined = refined_of(roll);
    if (refined->listing)
        return !roll->inexact_ends && own->list;
    return dice_roll_is_linear(own) &&
           (own->scale ? mpq_equal(own->scale->offset, refined->offset) &&
                             mpq_equal(own->scale->step, refined->step)
                       : !roll->scale);
}

struct event dice_sums_in_level(const struct level *level, const dice_roll *roll, int64_t low,
                                int64_t high) {
    if (shares_sums(level->roll, roll))
        return event_between(low, high);
    const struct refined *refined = refined_of(roll);
    if (!is_numeric(refined))
        return sums_of_listed(level->roll, refined->listing, low, high);
    if (refined->has_gaps && low == high && low % 2 == 1 && level->roll->list)
        return sums_of_listed(level->roll, refined->listing, low / 2, low / 2);
    struct query query;
    dice_query_init(&query, roll, low, high);
    const struct event event = dice_event_in_level(level, &query);
    dice_range_clear(&query.numbers);
    return event;
}

/* The sum of a roll with no list for a sum of one of its levels. */
static int64_t sum_for(const dice_roll *roll, const dice_roll *own, int64_t sum) {
    const struct refined *refined = refined_of(roll);
    if (shares_sums(own, roll))
        return sum;
    mpq_t number;
    mpq_init(number);
    dice_outcome_number(number, own, sum);
    mpq_sub(number, number, refined->offset);
    mpq_div(number, number, refined->step);
    sum = get_i64(mpq_numref(number));
    mpq_clear(number);
    return sum;
}

bool dice_next_in_level(int64_t *sum, const struct level *level, const dice_roll *roll,
                        int64_t from, dice_context *context) {
    int64_t low = 0;
    int64_t high = 0;
    const bool any =
        dice_roll_clip(&low, &high, level->roll, dice_sums_in_level(level, roll, from, roll->max));
    const bool ok = !any || dice_roll_next(&low, level->roll, low, context);
    *sum = any && ok ? sum_for(roll, level->roll, low) : INT64_MAX;
    return ok;
}

struct goal dice_goal_for(const dice_roll *roll, int64_t low, int64_t high) {
    struct query query;
    dice_query_init(&query, roll, low, high);
    dice_range_clear(&query.numbers);
    return query.goal;
}

/* ---- One chance. ---- */

double dice_row_rarity(const struct row *row) {
    return dice_row_is_zero(row) ? INFINITY : -dice_row_log(row) / DIGITS_PER_BIT;
}

/* If the roll only rises, a low outcome makes a long explosion no likelier, by Harris's inequality.
 * So the error of an event shrinks with the chance of being at most its high end. */
static bool find_gain(double *bits, const struct level *level, const struct query *query,
                      dice_context *context) {
    *bits = 0;
    if (!level->rises || !query->numbers.has_high)
        return true;
    struct query up_to = *query;
    struct row row;
    up_to.numbers.has_low = false;
    dice_row_init(&row, NULL);
    const bool ok = dice_level_chance(&row, level, &up_to, SEARCH_BITS / 4, context);
    *bits = ok && !dice_row_is_zero(&row) ? fmax(0, dice_row_rarity(&row) - 1) : 0;
    dice_row_clear(&row);
    return ok;
}

static bool is_certain(const struct row *row) {
    return row->form == ROW_BINARY && mpz_cmp(row->count, row_total(row)) == 0;
}

enum { SHORT_BOUND_BITS = 128 };

/* From the level's chance to bounds on the true one. The error is a power of two, at least twice
 * that of the truncation and four times each relative one: exp(e) is below 1 + 2e, and a quotient
 * of two counts has three roundings. */
static void widen(struct row *row, const struct level *level, const struct goal *goal,
                  mpfr_prec_t bits) {
    const bool decided = dice_level_decides(level, goal);
    const bool counted = row->form != ROW_BOUNDED;
    /* A row keeps the precision that it has, where that is plenty. */
    bits = bits > FIRST_PRECISION ? bits : bits + SPARE_PRECISION;
    if (!counted) {
        mpfr_prec_round(row->chance.low, bits, MPFR_RNDD);
        mpfr_prec_round(row->chance.high, bits, MPFR_RNDU);
    }
    struct interval *chance = dice_row_make_bounded(row, bits);
    if (counted) {
        mpfr_set_z(chance->low, row->count, MPFR_RNDN);
        mpfr_set_z(chance->high, row_total(row), MPFR_RNDN);
        mpfr_div(chance->low, chance->low, chance->high, MPFR_RNDN);
        mpfr_set(chance->high, chance->low, MPFR_RNDN);
    }
    double exponent = (double)mpfr_get_emin() + 1;
    if (!mpfr_zero_p(chance->high))
        exponent =
            fmax(exponent, (double)mpfr_get_exp(chance->high) +
                               fmax(level->rounding > 0 ? logb(level->rounding) + 2 : -INFINITY,
                                    2 - (double)bits) +
                               2);
    if (!decided)
        exponent = fmax(exponent, 2 - floor(level->error_bits + goal->gain_bits));
    /* MPFR adds numbers of one precision much more quickly. */
    mp_limb_t limbs[SHORT_BOUND_BITS / GMP_NUMB_BITS];
    mpfr_t error;
    (mpfr_custom_init_set)(error, MPFR_ZERO_KIND, 0, bits < SHORT_BOUND_BITS ? bits : MPFR_PREC_MIN,
                           limbs);
    mpfr_set_ui_2exp(error, 1, to_long(exponent), MPFR_RNDU);
    mpfr_sub(chance->low, chance->low, error, MPFR_RNDD);
    mpfr_add(chance->high, chance->high, error, MPFR_RNDU);
    if (decided)
        dice_interval_cap(chance);
}

bool dice_settle(struct row *row, const struct level *level, struct goal *goal, mpfr_prec_t bits,
                 const dice_context *context) {
    const bool decided = dice_level_decides(level, goal);
    const bool seen = !dice_row_is_zero(row);
    if (decided && (level->rounding == 0 || !seen || is_certain(row)))
        return true;
    goal->rounding_bits = dice_bits_needed(bits, context);
    goal->rarity_bits = seen && level->truncation.saved_bytes > 0 ? dice_row_rarity(row) + 1 : 0;
    goal->searches = !seen && bits != EXACTLY;
    goal->error_bits = !seen     ? 2 * goal->rounding_bits
                       : decided ? 0
                                 : goal->rounding_bits + dice_row_rarity(row) - goal->gain_bits;
    if (goal->rarity_bits > resolved_bits(level) && decided && bits != EXACTLY &&
        underflow_is_negligible(level, row->negligible_bits)) {
        struct interval *chance = dice_row_make_bounded(row, bits);
        mpfr_set_zero(chance->low, 1);
        mpfr_set_ui_2exp(chance->high, 1, to_long(3 - floor(resolved_bits(level))), MPFR_RNDU);
        return true;
    }
    if (bits == EXACTLY || !seen || !dice_level_is_fine(level, goal) ||
        (!decided && level->error_bits < goal->error_bits))
        return false;
    widen(row, level, goal, bits);
    return true;
}

/* A long sum has its cost in the questions, and more are likely to follow. */
static enum attempt clamp_if_quicker(const struct level *level, const struct query *query,
                                     mpfr_prec_t bits, dice_context *context) {
    if (query->set || rolls_agree(&level->coupling))
        return ATTEMPT_UNSUITED;
    const struct event event = dice_event_in_level(level, query);
    const double seconds =
        LIKELY_QUESTIONS * dice_chance_cost(level->roll, one_event(&event), bits).seconds;
    struct goal goal = query->goal;
    goal.rounding_bits = dice_bits_needed(bits, context);
    return dice_try_clamping(query->refined, level, &goal, seconds, context);
}

bool dice_answer_query(struct row *row, const dice_roll *roll, struct query *query,
                       mpfr_prec_t bits, dice_context *context) {
    struct refined *refined = refined_of(roll);
    struct goal *goal = &query->goal;
    for (;;) {
        const struct level *level = dice_level_for(refined, goal, context);
        if (!level)
            return false;
        const enum attempt clamped =
            level->roll->lazy ? clamp_if_quicker(level, query, bits, context) : ATTEMPT_UNSUITED;
        if (clamped == ATTEMPT_FAILED)
            return false;
        if (clamped == ATTEMPT_DONE)
            continue;
        /* An exact chance is costly, and of no use unless the event is decided. */
        dice_row_set_ratio(row, 0, 1);
        if ((bits != EXACTLY || dice_level_decides(level, goal)) &&
            !dice_level_chance(row, level, query, bits, context))
            return false;
        /* An event that no level had was asked for ever more bits, for want of any digit. */
        if (goal->searches && !dice_row_is_zero(row) && dice_seconds_for_tie(bits, context) > 0)
            bits = dice_decimal_bits(context->precision);
        goal->gain_bits = 0;
        if (dice_settle(row, level, goal, bits, context))
            return true;
        if (bits != EXACTLY && !goal->searches && dice_row_rarity(row) > 2 * SPARE_BITS &&
            !find_gain(&goal->gain_bits, level, query, context))
            return false;
        if (goal->gain_bits > 0 && dice_settle(row, level, goal, bits, context))
            return true;
        goal->most_seconds = goal->searches ? 0 : dice_seconds_for_tie(bits, context);
        const enum attempt result = dice_refine(refined, level, goal, context);
        if (result == ATTEMPT_FAILED)
            return false;
        if (result == ATTEMPT_DONE)
            continue;
        if (!goal->searches || level->error_bits <= 0)
            return dice_fail_inexact(level, goal, context);
        widen(row, level, goal, bits);
        return true;
    }
}

static bool chance(struct row *row, const dice_roll *roll, int64_t low, int64_t high,
                   mpfr_prec_t bits, dice_context *context) {
    struct query query;
    dice_query_init(&query, roll, low, high);
    const bool ok = dice_answer_query(row, roll, &query, bits, context);
    dice_range_clear(&query.numbers);
    return ok;
}

/* A tuple that is not listed has no known size. */
static bool set_chance(struct row *row, const dice_roll *roll, const struct outcome_set *outcomes,
                       mpfr_prec_t bits, dice_context *context) {
    struct query query = {.refined = refined_of(roll),
                          .set = outcomes,
                          .goal = {.outer = EMPTY_RANGE, .inner = EMPTY_RANGE}};
    struct goal *goal = &query.goal;
    struct event_set named;
    const bool ok = dice_sums_in_set(&named, roll, outcomes, context);
    size_t found = 0;
    for (const struct event *part = named.parts; ok && part < named.parts + named.count; part++) {
        aim_at_listed(goal, query.refined->listing, part->low, part->high);
        found += to_size(part->high - part->low + 1);
    }
    dice_free((void *)named.parts);
    if (found < outcomes->name_count)
        goal->outer = point_range(-INFINITY);
    if (found < outcomes->name_count || outcomes->range_count > 0)
        goal->size_limit = 0;
    for (size_t i = 0; i < outcomes->range_count; i++) {
        struct goal own;
        aim_at_range(&own, &outcomes->ranges[i]);
        goal->outer = range_hull(goal->outer, own.outer);
        goal->inner =
            is_numeric(query.refined) && outcomes->range_count == 1 ? own.inner : EMPTY_RANGE;
    }
    return ok && dice_answer_query(row, roll, &query, bits, context);
}

static bool unlisted_chance(struct row *row, const dice_roll *roll, mpfr_prec_t bits,
                            dice_context *context) {
    struct query query = {.refined = refined_of(roll),
                          .unlisted = true,
                          .goal = {.outer = ANY_RANGE, .inner = EMPTY_RANGE, .needs_tails = true}};
    return dice_answer_query(row, roll, &query, bits, context);
}

/* ---- Possible outcomes. ---- */

int64_t dice_next_listed(const dice_roll *roll, int64_t from) {
    const struct refined *refined = refined_of(roll);
    return !refined->has_gaps ? from : from > 2 * last_listed(refined) + 1 ? INT64_MAX : from | 1;
}

/* Whether the roll has an outcome from `low` to `high`: bounds that take in 0 cannot tell. */
static bool check_gap(bool *empty, const dice_roll *roll, int64_t low, int64_t high,
                      dice_context *context) {
    struct row row;
    dice_row_init(&row, NULL);
    bool ok = true;
    bool sure = false;
    for (mpfr_prec_t bits = 2L * SEARCH_BITS; ok && !sure && (double)bits < PATIENT_BITS;
         bits *= 4) {
        ok = chance(&row, roll, low, high, bits, context);
        *empty = ok && dice_row_is_zero(&row);
        sure = row.form != ROW_BOUNDED || *empty || mpfr_sgn(row.chance.low) > 0;
    }
    dice_row_clear(&row);
    return ok &&
           (sure || FAIL(context, DICE_BAD_INPUT,
                         "a chance is 0, or else so small that the far outcomes of an "
                         "unbounded roll decide it; give that roll a bound, as in min(..., 100)"));
}

/* An outcome of a level is possible, and the sums before it are asked about until none is left. */
static bool next(int64_t *sum, const dice_roll *roll, int64_t from, dice_context *context) {
    struct refined *refined = refined_of(roll);
    *sum = refined->listing ? dice_next_listed(roll, from) : from;
    for (bool empty = refined->listing; !empty;) {
        const struct level *clamped = atomic_load(&refined->clamped);
        const struct level *level = dice_latest_level(refined, context);
        if (!level || !dice_next_in_level(sum, level, roll, from, context))
            return false;
        int64_t other = INT64_MAX;
        if (clamped && !dice_next_in_level(&other, clamped, roll, from, context))
            return false;
        if (other < *sum) {
            const struct goal goal = dice_goal_for(roll, other, other);
            *sum = dice_level_decides(clamped, &goal) ? other : *sum;
        }
        if (*sum == from || from == INT64_MIN)
            break;
        if (!check_gap(&empty, roll, from, min_i64(*sum - (*sum < INT64_MAX), roll->max), context))
            return false;
        /* The chain shows that there is one, but not yet where. */
        if (!empty && level == atomic_load(&refined->truncated))
            return dice_search_next(sum, roll, from, context);
    }
    return true;
}

/* The rows that are within twice the level's error of its likeliest, which all others then trail.
 */
static void held_peaks(struct peaks *peaks, const struct level *level) {
    const dice_roll *own = level->roll;
    const struct dist *rows = own->held;
    const double best = log2_of(rows->weights[dice_dist_rows_below(rows, dice_dist_mode(rows))]);
    const double rarity = log2_of(rows->total) - best;
    const double share = fmax(exp2(3 + rarity - level->error_bits) + 8 * level->rounding, 1e-6);
    *peaks = (struct peaks){.lead_bits = level->error_bits - 1};
    size_t count = 0;
    for (size_t i = 0; share < 0.5 && i < rows->length; i++)
        if (log2_of(rows->weights[i]) - best > log2(1 - share) && count++ < MOST_PEAKS)
            peaks->sums[count - 1] = steps_to(own, rows->outcomes[i]);
    peaks->count = count <= MOST_PEAKS ? count : 0;
    if (exp2(3 + rarity - level->error_bits) > 0x1p-10 && peaks->count != 1)
        *peaks = (struct peaks){.count = 1, .lead_bits = rarity + 16};
}

/* The level's peaks are the true roll's if its error is below their lead. */
static bool peaks(struct peaks *peaks, const dice_roll *roll, dice_context *context) {
    struct refined *refined = refined_of(roll);
    for (;;) {
        const struct level *level = dice_latest_level(refined, context);
        const dice_roll *own = level ? level->roll : NULL;
        peaks->count = 0;
        if (!own || refined->listing || (!own->held && !(own->lazy && own->lazy->methods->peaks)))
            return own != NULL;
        if (own->held)
            held_peaks(peaks, level);
        else if (!own->lazy->methods->peaks(peaks, own, context))
            return false;
        const struct goal goal = {.outer = ANY_RANGE,
                                  .inner = EMPTY_RANGE,
                                  .error_bits = peaks->lead_bits + 1,
                                  .needs_tails = true};
        if (level->error_bits >= goal.error_bits) {
            for (size_t i = 0; i < peaks->count; i++)
                peaks->sums[i] = steps_to(roll, sum_for(roll, own, sum_after(own, peaks->sums[i])));
            return true;
        }
        /* Where the chain has been quicker than a truncation, so is a search by its rows. */
        const enum attempt result = peaks->count > 0 && !atomic_load(&refined->clamped)
                                        ? dice_refine(refined, level, &goal, context)
                                        : ATTEMPT_UNSUITED;
        peaks->count = 0;
        if (result != ATTEMPT_DONE)
            return result == ATTEMPT_UNSUITED;
    }
}

static bool end(int64_t *sum, const dice_roll *roll, bool greatest) {
    *sum = refined_of(roll)->ends[greatest];
    return refined_of(roll)->knows_end[greatest];
}

const struct lazy_methods *dice_refined_methods(enum listing listing) {
#define REFINED_METHODS                                                                            \
    .chance = chance, .moment = dice_refined_moment, .free = dice_refined_free, .next = next,      \
    .peaks = peaks, .plan_rows = dice_refined_plan_rows, .start_rows = dice_refined_start_rows,    \
    .prepare = dice_refined_prepare, .lacks_moment = dice_refined_lacks_moment, .end = end,        \
    .shareable = true
    static const struct lazy_methods methods[] = {
        [ALL_OUTCOMES] = {REFINED_METHODS},
        [LIKELY_VALUES] = {REFINED_METHODS, .unlisted_chance = unlisted_chance,
                           .set_chance = set_chance},
        [LIKELY_NUMBERS] = {REFINED_METHODS, .unlisted_chance = unlisted_chance,
                            .set_chance = set_chance, .outcome = outcome_of,
                            .sums_in_range = sums_among_gaps}};
    return &methods[listing];
}
