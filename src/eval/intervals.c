#include "eval/intervals.h"

#include "eval/parts.h"
#include "eval/terms.h"
#include "eval/thresholds.h"
#include "number/environment.h"
#include "roll/query.h"

/* A threshold ends two intervals: the sums below it, and itself. */
enum { MOST_INTERVALS = 2 * MOST_THRESHOLDS + 1 };

/* ---- The sum. ---- */

/* What is cut into intervals. A comparison of sums has a roll of its own, with two outcomes. */
static const struct node *compared_sum(const struct node *node) {
    const struct node *side = node->kind == NODE_LET ? NULL : rolled_side(node);
    return !side ? node->operands[0] : side->kind == NODE_ABS ? side->operands[0] : node;
}

bool dice_may_compare_long_sum(const struct node *node, const struct evaluator *evaluator) {
    if ((node->kind != NODE_LET && !is_comparing(node)) || stays_open(node, evaluator) ||
        evaluator->visiting == VISIT_ALL)
        return false;
    const struct node *sum = compared_sum(node);
    return sum->random && !sum->is_throw && (sum == node || !is_comparing(sum)) &&
           dice_may_be_long(sum);
}

/* What a loop sets against a new number at each turn, or NULL. */
static const struct node *searched_sum(const struct node *node, const struct evaluator *evaluator) {
    const struct node *sum = compared_sum(node);
    sum = sum == node ? rolled_side(node) : sum;
    return sum->need_count < min_size(node->need_count, evaluator->varying) ? sum : NULL;
}

/* A part that is rolled once is better rounded than made exact as a term, if there can be a table.
 * An exact chance is quicker than the table only for one kind of fair dice. */
static bool repays_intervals(const struct terms *terms, uint64_t bits) {
    bool repays = dice_terms_rows(terms) > SHORT_TABLE_ROWS && dice_terms_may_fit(terms);
    for (size_t i = 0; repays && i < terms->count; i++) {
        const struct summand *term = &terms->each[i];
        repays = can_round_to(bits) ? !term->part || term->count >= MANY_COPIES ||
                                          dice_terms_rows(terms) > LONG_TABLE_ROWS
                                    : terms->count == 1 && !term->part && !term->die;
    }
    return repays;
}

/* `bits` are set to 0 if the chances are to be exact. A loop does better to search a table that it
 * can remember. */
static enum attempt is_long_sum(uint64_t *bits, const struct node *node,
                                struct evaluator *evaluator) {
    const struct node *searched = searched_sum(node, evaluator);
    if (searched && dice_is_remembered(searched, evaluator))
        return ATTEMPT_UNSUITED;
    struct terms terms;
    const enum attempt result = dice_terms_of(&terms, compared_sum(node), LISTED_TERMS, evaluator);
    const double total_bits = dice_terms_bits(&terms);
    *bits = total_bits >= LONG_SUM_BITS ? *bits : 0;
    const bool is =
        result == ATTEMPT_DONE && repays_intervals(&terms, *bits) &&
        !(searched && evaluator->work.repeats >= FEWEST_ARRAY_ROWS &&
          table_bytes(dice_terms_rows(&terms), total_bits) < dice_memo_room(evaluator) / 2);
    dice_terms_free(&terms, evaluator);
    return result == ATTEMPT_DONE ? suited_if(is) : result;
}

static enum attempt find_thresholds(struct thresholds *thresholds, uint64_t *bits,
                                    const struct node *node, struct evaluator *evaluator) {
    const enum attempt result = is_long_sum(bits, node, evaluator);
    if (result != ATTEMPT_DONE || compared_sum(node) == node)
        return result;
    return node->kind == NODE_LET
               ? dice_thresholds_of_let(thresholds, node, evaluator)
               : dice_thresholds_of_size(thresholds, node->operands[node->operands[0]->random],
                                         evaluator);
}

enum attempt dice_intervals_suit(const struct node *node, uint64_t bits,
                                 struct evaluator *evaluator) {
    struct thresholds thresholds = {.count = 0};
    const enum attempt result = dice_may_compare_long_sum(node, evaluator)
                                    ? find_thresholds(&thresholds, &bits, node, evaluator)
                                    : ATTEMPT_UNSUITED;
    dice_thresholds_free(&thresholds);
    return result;
}

/* ---- The intervals. ---- */

struct intervals {
    const dice_roll *roll;
    int64_t starts[MOST_INTERVALS]; /* distinct, and in any order */
    size_t count;
};

static void start_after(struct intervals *intervals, int64_t last) {
    const dice_roll *roll = intervals->roll;
    if (last < roll->min || last >= roll->max)
        return;
    const int64_t start = sum_after(roll, steps_to(roll, last) + 1);
    for (size_t i = 0; i < intervals->count; i++)
        if (intervals->starts[i] == start)
            return;
    intervals->starts[intervals->count++] = start;
}

static void cut_at(struct intervals *intervals, const mpq_t number) {
    const int64_t first = dice_sums_of_row(intervals->roll, number, DICE_AT_LEAST).low;
    start_after(intervals, first - (first > INT64_MIN));
    start_after(intervals, dice_sums_of_row(intervals->roll, number, DICE_AT_MOST).high);
}

static struct intervals intervals_of(const dice_roll *roll, const struct node *sum,
                                     const struct thresholds *thresholds) {
    struct intervals intervals = {roll, {roll->min}, 1};
    if (is_comparing(sum))
        start_after(&intervals, 0);
    for (size_t i = 0; i < thresholds->count; i++)
        cut_at(&intervals, thresholds->each[i]);
    return intervals;
}

static struct event interval_at(const struct intervals *intervals, size_t index) {
    const int64_t low = intervals->starts[index];
    int64_t high = intervals->roll->max;
    for (size_t i = 0; i < intervals->count; i++)
        high = intervals->starts[i] > low ? min_i64(high, intervals->starts[i] - 1) : high;
    return event_between(low, high);
}

/* ---- Their chances. ---- */

/* The lower bound, as weight * 2^exponent. `error` rises to at least log(upper / lower). */
static bool bound_chance(mpz_t weight, int64_t *exponent, double *error, const dice_roll *roll,
                         struct event event, struct work *work) {
    const mpfr_prec_t bits = to_long(work->bits) + SPARE_INTERVAL_BITS;
    const struct environment host = enter_mpfr();
    struct interval chance;
    dice_interval_init(&chance, bits);
    const bool ok = dice_roll_bounds(&chance, roll, event, bits, work->context);
    if (ok && !mpfr_zero_p(chance.high)) {
        *exponent = mpfr_get_z_2exp(weight, chance.low);
        *error = fmax(*error, dice_interval_relative_width(&chance));
    }
    dice_interval_clear(&chance);
    leave_mpfr(host);
    return ok;
}

static bool weigh(mpz_t *weights, const struct intervals *intervals, struct work *work) {
    const dice_roll *roll = intervals->roll;
    int64_t exponents[MOST_INTERVALS] = {0};
    int64_t least = 0;
    const bool rounds = can_round_to(work->bits);
    /* Never 0 for bounds, since even sharp ones are no counts. */
    double error = rounds ? ldexp(1, -(int)work->bits - SPARE_INTERVAL_BITS) : 0;
    bool ok = true;
    for (size_t i = 0; ok && i < intervals->count; i++) {
        const struct event event = interval_at(intervals, i);
        const struct cost cost =
            dice_chance_cost(roll, one_event(&event), rounds ? to_long(work->bits) : EXACTLY);
        ok = dice_work_charge(work, TAIL_SECONDS + cost.seconds, cost.memory) &&
             (rounds ? bound_chance(weights[i], &exponents[i], &error, roll, event, work)
                     : dice_event_ways(weights[i], roll, event, work->context));
        least = min_i64(least, exponents[i]);
    }
    const double rows = (double)intervals->count;
    const double bits = -(double)least; /* a far tail makes every weight long */
    ok = ok && dice_work_charge(work, table_seconds(rows, bits), 2 * table_bytes(rows, bits));
    for (size_t i = 0; ok && i < intervals->count; i++)
        mpz_mul_2exp(weights[i], weights[i], to_ulong(exponents[i] - least));
    dice_work_round(work, error);
    return ok;
}

/* Each interval has its least sum for an outcome. */
static struct pmf *pmf_of_intervals(const struct intervals *intervals,
                                    struct evaluator *evaluator) {
    mpz_t *weights = dice_integers_new(intervals->count);
    bool ok = weigh(weights, intervals, &evaluator->work);
    struct mixture mixture;
    dice_mixture_init(&mixture);
    for (size_t i = 0; ok && i < intervals->count; i++)
        ok = mpz_sgn(weights[i]) == 0 ||
             dice_mixture_add_value(
                 &mixture, weights[i],
                 dice_outcome_value(&evaluator->store, intervals->roll, intervals->starts[i]),
                 evaluator);
    dice_integers_free(weights, intervals->count);
    return dice_mixture_finish(&mixture, ok, evaluator);
}

static enum attempt lump_sum(struct pmf **pmf, const struct node *sum,
                             const struct thresholds *thresholds, struct evaluator *evaluator) {
    const enum need need = can_round_to(evaluator->work.bits) ? NEED_DECIMALS : NEED_COUNTS;
    /* A loop reports its own progress. */
    dice_context *context = evaluator->work.context;
    dice_progress_fn *progress = context->progress;
    context->progress = evaluator->work.repeats > 1 ? NULL : progress;
    dice_roll *roll = NULL;
    struct terms terms;
    enum attempt result = dice_terms_of(&terms, sum, ANY_TERMS, evaluator);
    if (result == ATTEMPT_DONE)
        result = dice_roll_of_terms(&roll, &terms, sum, need, evaluator);
    if (result == ATTEMPT_DONE) {
        const struct intervals intervals = intervals_of(roll, sum, thresholds);
        result = made(pmf, pmf_of_intervals(&intervals, evaluator));
    }
    context->progress = progress;
    dice_roll_free(roll);
    dice_terms_free(&terms, evaluator);
    return result;
}

/* `data` is the comparison. */
static bool compare_absolute(struct value *truth, struct value value, const void *data,
                             struct evaluator *evaluator) {
    const struct node *node = data;
    struct value sides[2];
    for (size_t i = 0; i < 2; i++)
        if (node->operands[i]->random
                ? !dice_operate_on(&sides[i], node->operands[i], value, evaluator)
                : !dice_value_of(&sides[i], node->operands[i], evaluator))
            return false;
    return dice_operate(truth, sides[0], node->links[1].op, sides[1], node->links[1].at, evaluator);
}

enum attempt dice_evaluate_by_intervals(struct pmf **pmf, const struct node *node,
                                        struct evaluator *evaluator) {
    struct thresholds thresholds = {.count = 0};
    struct pmf *sum = NULL;
    const uint64_t bits = evaluator->work.bits;
    uint64_t own_bits = bits;
    enum attempt result = find_thresholds(&thresholds, &own_bits, node, evaluator);
    evaluator->work.bits = own_bits;
    if (result == ATTEMPT_DONE)
        result = lump_sum(&sum, compared_sum(node), &thresholds, evaluator);
    evaluator->work.bits = bits;
    dice_thresholds_free(&thresholds);
    if (result != ATTEMPT_DONE)
        return result;
    if (node->kind == NODE_LET)
        return made(pmf, succeeding(sum, dice_bind(sum, node->slot, node->operands[1], evaluator),
                                    evaluator));
    return made(pmf, compared_sum(node) == node
                         ? sum
                         : dice_pmf_map(sum, compare_absolute, node, evaluator));
}
