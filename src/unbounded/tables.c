/* The tables of a refined roll. One level serves the whole window, and is found before the first
 * row. */
#include "base/host.h"
#include "unbounded/query.h"

struct table {
    struct lazy_rows base;
    struct row_plan plan;
    const struct level *level;
    bool incomplete;  /* the level may lack rows, so those that are negligible are all left out */
    dice_rows *rows;  /* the level's */
    struct goal goal; /* a level that decides it decides every row */
    double below;     /* roughly -log2 of its chance up to the last row taken */
};

static bool next_row(int64_t *sum, const struct level *level, const dice_roll *roll, int64_t from,
                     dice_context *context) {
    *sum = refined_of(roll)->listing ? dice_next_listed(roll, from) : from;
    return refined_of(roll)->listing || dice_next_in_level(sum, level, roll, from, context);
}

/* Roughly -log2 of the level's chance for these sums. */
static bool rarity_of(double *bits, const struct level *level, const dice_roll *roll, int64_t low,
                      int64_t high, dice_context *context) {
    const struct event event = dice_sums_in_level(level, roll, low, high);
    const struct dist *rows = level->roll->held;
    if (rows && event_low(event) == event_high(event)) {
        const size_t row = dice_dist_rows_below(rows, event.low);
        *bits = row < rows->length && rows->outcomes[row] == event.low
                    ? log2_of(rows->total) - log2_of(rows->weights[row])
                    : INFINITY;
        return true;
    }
    struct row row;
    dice_row_init(&row, NULL);
    const bool ok =
        dice_roll_chance(&row, level->roll, one_event(&event), SEARCH_BITS / 4, context);
    *bits = ok ? dice_row_rarity(&row) : 0;
    dice_row_clear(&row);
    return ok;
}

/* Roughly -log2 of the sum of two chances. */
static double either_rarity(double a, double b) {
    return isinf(a) || isinf(b) ? fmin(a, b) : fmin(a, b) - log2(1 + exp2(-fabs(a - b)));
}

/* The rarity of the least likely row, less its gain, and whether some sum has none. In a long sum
 * that is at an end of the window. */
static bool survey_rows(double *rarest, bool *has_holes, const struct level *level,
                        const struct row_plan *plan, dice_context *context) {
    const dice_roll *roll = plan->roll;
    *rarest = 0;
    *has_holes = false;
    double below = INFINITY;
    for (int64_t from = plan->low;;) {
        int64_t sum = 0;
        double bits = 0;
        if (!next_row(&sum, level, roll, from, context) ||
            (sum <= plan->high && !rarity_of(&bits, level, roll, sum, sum, context)))
            return false;
        *has_holes |= sum != from && !refined_of(roll)->listing;
        if (level->rises && sum <= plan->high && (from == plan->low || level->roll->lazy)) {
            if (!rarity_of(&below, level, roll, roll->min, sum, context))
                return false;
        } else if (sum <= plan->high) {
            below = either_rarity(below, bits);
        }
        *rarest = fmax(*rarest, level->rises && isfinite(bits) ? bits - fmax(0, below - 2) : bits);
        if (sum >= plan->high)
            return true;
        from = level->roll->held ? sum + 1 : plan->high;
    }
}

/* A short window, or one that was asked to go far out, is worth any work to have all its rows. */
static bool is_worth_completing(bool *worth, const struct level *level, const struct row_plan *plan,
                                dice_context *context) {
    const dice_roll *roll = plan->roll;
    double beyond[2] = {0, 0};
    const bool ok = (!roll->unbounded_below ||
                     rarity_of(&beyond[0], level, roll, roll->min, plan->low, context)) &&
                    (!roll->unbounded_above ||
                     rarity_of(&beyond[1], level, roll, plan->high, roll->max, context));
    *worth = distance(plan->low, plan->high) < SHORT_LIST ||
             fmax(beyond[0], beyond[1]) > 1.5 * LISTED_BITS;
    return ok;
}

/* One step towards a level that has every row: by deciding the window if that is quick, or else by
 * looking for the missing rows, or else by deciding it at any cost. */
static enum attempt complete_table(const struct table *table, struct goal goal,
                                   dice_context *context) {
    const struct level *level = table->level;
    struct refined *refined = refined_of(table->plan.roll);
    bool worth = false;
    if (!is_worth_completing(&worth, level, &table->plan, context))
        return ATTEMPT_FAILED;
    struct goal quickly = goal;
    struct goal search = goal;
    quickly.error_bits = goal.error_bits = INFINITY;
    quickly.most_seconds = fmax(WHOLE_TABLE_SECONDS, level->seconds);
    search.error_bits = PATIENT_BITS;
    search.searches = true;
    const struct goal *const tries[] = {&quickly, &search, &goal};
    enum attempt result = ATTEMPT_UNSUITED;
    for (size_t i = 0; result == ATTEMPT_UNSUITED && i < (worth ? COUNT_OF(tries) : 1); i++)
        result = dice_refine(refined, level, tries[i], context);
    return result;
}

/* What the table's rows ask of a level that has underflowed. A whole table goes to the least chance
 * that there is. */
static double rarest_row(const struct level *level, const struct row_plan *plan) {
    const struct dist *rows = level->roll->held;
    const struct event window = dice_sums_in_level(level, plan->roll, plan->low, plan->high);
    double bits = 0;
    for (size_t i = dice_dist_rows_below(rows, event_low(window));
         i < rows->length && rows->outcomes[i] <= event_high(window); i++)
        bits = fmax(bits, bits_of(rows->total) - bits_of(rows->weights[i]) + 2);
    return bits > resolved_bits(level) && plan->low == plan->roll->min &&
                   plan->high == plan->roll->max
               ? INFINITY
               : bits;
}

/* One step towards a level that serves every row. Unsuited if this one does. */
static enum attempt improve_table(struct table *table, struct goal goal, dice_context *context) {
    const struct row_plan *plan = &table->plan;
    const struct level *level = table->level;
    struct refined *refined = refined_of(plan->roll);
    goal.error_bits = goal.rounding_bits = dice_bits_needed(plan->bits, context);
    goal.rarity_bits =
        level->truncation.saved_bytes > 0 && !underflow_is_negligible(level, plan->negligible_bits)
            ? rarest_row(level, plan)
            : 0;
    double rarest = 0;
    table->incomplete = false;
    if (dice_level_decides(level, &goal))
        goal.error_bits = -INFINITY;
    else if (plan->bits != EXACTLY &&
             !survey_rows(&rarest, &table->incomplete, level, plan, context))
        return ATTEMPT_FAILED;
    if (table->incomplete) {
        const enum attempt completed = complete_table(table, goal, context);
        if (completed != ATTEMPT_UNSUITED)
            return completed;
        rarest = OMITTED_BITS + 1;
    }
    goal.error_bits += isinf(rarest) ? level->error_bits : rarest;
    if (level->error_bits >= goal.error_bits && dice_level_is_fine(level, &goal))
        return ATTEMPT_UNSUITED;
    const enum attempt result = dice_refine(refined, level, &goal, context);
    return result == ATTEMPT_UNSUITED ? done_if(dice_fail_inexact(level, NULL, context)) : result;
}

static bool ready_table(struct table *table, dice_context *context) {
    struct refined *refined = refined_of(table->plan.roll);
    struct goal window = dice_goal_for(table->plan.roll, table->plan.low, table->plan.high);
    window.inner = EMPTY_RANGE;
    enum attempt result = ATTEMPT_DONE;
    while (result == ATTEMPT_DONE) {
        table->level = dice_level_for(refined, &window, context);
        result = table->level ? improve_table(table, window, context) : ATTEMPT_FAILED;
    }
    return result == ATTEMPT_UNSUITED;
}

bool dice_refined_prepare(const struct row_plan *plan, dice_context *context) {
    struct table table = {.plan = *plan};
    if (!ready_table(&table, context))
        return false;
    if (table.incomplete)
        dice_note(context, "Any outcome between the rows has a chance below 10^-20.");
    else if (refined_of(plan->roll)->listing && plan->roll->inexact_ends)
        dice_note(context, "The outcomes that are not listed have a chance below 10^-12 in all.");
    return true;
}

static bool table_next(int64_t *sum, struct lazy_rows *base, int64_t from, dice_context *context) {
    const struct table *table = (struct table *)base;
    const dice_roll *roll = table->plan.roll;
    for (;; from = *sum + 1) {
        double bits = 0;
        if (!next_row(sum, table->level, roll, from, context) ||
            (table->incomplete && *sum <= table->plan.high &&
             !rarity_of(&bits, table->level, roll, *sum, *sum, context)))
            return false;
        if (bits <= OMITTED_BITS)
            return true;
    }
}

/* The sums that a row counts. */
static struct event sums_of_row(const struct row_plan *plan, int64_t sum) {
    return event_between(plan->view == DICE_AT_MOST ? plan->roll->min : sum,
                         plan->view == DICE_AT_LEAST ? plan->roll->max : sum);
}

/* The level's own iterator is quicker than a question, wherever it has the row. */
static bool table_take(struct row *row, struct lazy_rows *base, int64_t sum,
                       dice_context *context) {
    struct table *table = (struct table *)base;
    const struct row_plan *plan = &table->plan;
    const struct level *level = table->level;
    const struct event own = dice_sums_in_level(level, plan->roll, sum, sum);
    const int64_t least = max_i64(event_low(own), level->roll->min);
    const bool gains = level->rises && plan->bits != EXACTLY && plan->view != DICE_AT_LEAST &&
                       !dice_level_decides(level, &table->goal);
    bool taken = false;
    for (int64_t at = 0; !taken && dice_rows_peek(&at, table->rows) && at <= least;) {
        if (!dice_rows_take(row, at, table->rows))
            return false;
        taken = at == least && at <= event_high(own);
        if (gains)
            table->below = plan->view == DICE_EXACTLY
                               ? either_rarity(table->below, dice_row_rarity(row))
                               : dice_row_rarity(row);
    }
    table->goal.gain_bits = gains && isfinite(table->below) ? fmax(0, table->below - 1) : 0;
    if (taken && dice_settle(row, level, &table->goal, plan->bits, context))
        return true;
    const struct event sums = sums_of_row(plan, sum);
    struct query query;
    dice_query_init(&query, plan->roll, sums.low, sums.high);
    const bool ok = (taken && dice_settle(row, level, &query.goal, plan->bits, context)) ||
                    dice_answer_query(row, plan->roll, &query, plan->bits, context);
    dice_range_clear(&query.numbers);
    return ok;
}

/* Each row's event lies within that of the widest, and takes in that of the narrowest. */
static struct goal goal_of_rows(const struct row_plan *plan) {
    const struct event first = sums_of_row(plan, plan->low);
    const struct event last = sums_of_row(plan, plan->high);
    struct goal goal = dice_goal_for(plan->roll, first.low, last.high);
    goal.inner = last.low <= first.high ? dice_goal_for(plan->roll, last.low, first.high).inner
                                        : EMPTY_RANGE;
    return goal;
}

static void table_free(struct lazy_rows *base) {
    dice_rows_free(((struct table *)base)->rows);
    dice_free(base);
}

struct lazy_rows *dice_refined_start_rows(const struct row_plan *plan, dice_context *context) {
    struct table *table = dice_alloc(1, sizeof *table);
    *table = (struct table){.base = {table_next, table_take, table_free}, .plan = *plan};
    struct row_plan own;
    table->goal = goal_of_rows(plan);
    table->below = INFINITY;
    bool ok =
        ready_table(table, context) &&
        (!table->level->rises || plan->low == plan->roll->min ||
         rarity_of(&table->below, table->level, plan->roll, plan->roll->min, plan->low, context)) &&
        dice_rows_plan_window(&own, table->level->roll,
                              dice_sums_in_level(table->level, plan->roll, plan->low, plan->high),
                              plan->view, plan->bits == EXACTLY ? ROW_BINARY : ROW_BOUNDED,
                              plan->bits, context);
    own.serial = true;
    ok = ok && dice_afford(own.cost, "this table", dice_rows_advice(&own), context) &&
         dice_rows_start(&table->rows, &own, context);
    if (!ok)
        table_free(&table->base);
    return ok ? &table->base : NULL;
}

void dice_refined_plan_rows(struct row_plan *plan) {
    const struct level *level = atomic_load(&refined_of(plan->roll)->truncated);
    plan->serial = true;
    plan->form = plan->bits == EXACTLY ? ROW_BINARY : ROW_BOUNDED;
    if (level && level->roll->held && rolls_agree(&level->coupling))
        plan->rows = fmin(plan->rows, dice_roll_rows(level->roll));
}
