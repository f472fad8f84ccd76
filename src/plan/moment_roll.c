#include "plan/moment_roll.h"

#include "model/project.h"
#include "number/environment.h"
#include "plan/solve.h"
#include "roll/lazy.h"
#include "roll/outcomes.h"

/* ---- A roll that has only its moments. ---- */

struct lazy_moments {
    struct lazy base;
    mpq_t moments[HIGHEST_ORDER + 1]; /* the mean, then the central ones */
    unsigned order;
};

static bool refuse_table(dice_context *context) {
    return FAIL(context, DICE_OVER_LIMIT, "that needs the roll's table, which is over the limit");
}

static bool no_chance(struct row *row, const dice_roll *roll, int64_t low, int64_t high,
                      mpfr_prec_t bits, dice_context *context) {
    (void)row;
    (void)roll;
    (void)low;
    (void)high;
    (void)bits;
    return refuse_table(context);
}

static bool known_moment(struct bounds *moment, const dice_roll *roll, unsigned order,
                         mpfr_prec_t bits, dice_context *context) {
    (void)bits;
    const struct lazy_moments *lazy = (const struct lazy_moments *)roll->lazy;
    dice_bounds_set_q(moment, lazy->moments[order]);
    return order <= lazy->order || refuse_table(context);
}

static void free_moments(struct lazy *base) {
    for (unsigned k = 0; k <= HIGHEST_ORDER; k++)
        mpq_clear(((struct lazy_moments *)base)->moments[k]);
    dice_free(base);
}

/* Its sums are 0 and 1, for the least and the greatest outcome, which may be any numbers. */
static dice_roll *roll_with_ends(struct lazy_moments *lazy, const mpq_t least,
                                 const mpq_t greatest) {
    const bool varies = !mpq_equal(least, greatest);
    mpq_t step;
    mpq_init(step);
    mpq_set_ui(step, 1, 1);
    if (varies)
        mpq_sub(step, greatest, least);
    mpq_sub(lazy->moments[1], lazy->moments[1], least);
    for (unsigned k = 1; k <= lazy->order; k++)
        for (unsigned i = 0; i < k; i++)
            mpq_div(lazy->moments[k], lazy->moments[k], step);
    dice_roll *roll = dice_roll_of_lazy(&lazy->base, event_between(0, varies), 1);
    dice_roll_scale(roll, least, step);
    mpq_clear(step);
    return roll;
}

dice_roll *dice_roll_of_moments(const struct moments *moments, unsigned order) {
    static const struct lazy_methods methods = {
        .chance = no_chance, .moment = known_moment, .free = free_moments, .shareable = true};
    struct lazy_moments *lazy = dice_alloc(1, sizeof *lazy);
    lazy->base = (struct lazy){
        .methods = &methods, .bytes = order * integer_bytes(fraction_bits(moments->raw.of[order]))};
    lazy->order = order;
    struct raw_moments rescaled;
    dice_moments_init(&rescaled);
    for (unsigned k = 0; k <= HIGHEST_ORDER; k++) {
        mpq_init(lazy->moments[k]);
        mpq_div(rescaled.of[k], moments->raw.of[k], moments->raw.of[0]);
        if (k > 0 && k <= order)
            dice_central_moment(lazy->moments[k], &rescaled, k);
    }
    dice_moments_clear(&rescaled);
    if (order == HIGHEST_ORDER)
        return roll_with_ends(lazy, moments->ends[0], moments->ends[1]);
    dice_roll *roll = dice_roll_of_lazy(&lazy->base, (struct event){0}, 1);
    roll->inexact_ends = true;
    return roll;
}

/* ---- mean() and variance() of an unbounded roll. ---- */

/* Each level takes a planner and an evaluator on the stack. */
enum { MOST_NESTED_MEANS = 200, MOST_STACK_OF_MEANS = DICE_STACK_BYTES / 4 };

/* Shared by all the levels, since a definition may ask for the mean of its own calls. */
struct known_means {
    struct store values, keys;
    struct item *results; /* by key; the count is 0 until it is known */
    size_t depth;
    uintptr_t first_frame;
    bool failed; /* the error stands, so no level need look for another way */
};

static size_t key_of(struct known_means *known, const struct node *node,
                     const struct evaluator *evaluator) {
    struct item *key = dice_alloc(node->need_count + 1, sizeof *key);
    /* Each level rewrites the model anew, but keeps the places. */
    key[0] = (struct item){integer_value((int64_t)(intptr_t)node->at), node->order};
    for (size_t i = 0; i < node->need_count; i++)
        key[i + 1] = (struct item){
            dice_value_copy(&known->values, &evaluator->store, evaluator->slots[node->needs[i]]),
            node->needs[i] + 1};
    const size_t count = known->keys.count;
    const size_t index = dice_store_add(&known->keys, key, node->need_count + 1);
    dice_free(key);
    known->results = dice_reserve(known->results, known->keys.count, sizeof *known->results);
    if (index == count)
        known->results[index].count = 0;
    return index;
}

bool dice_moment_of_part(mpq_t number, const struct node *node, unsigned order,
                         struct evaluator *evaluator) {
    dice_context *context = evaluator->work.context;
    const struct model *part =
        dice_model_of_part(evaluator->model, node, evaluator->slots, &evaluator->store);
    const struct environment host = enter_mpfr();
    dice_roll *roll = NULL;
    struct bounds moment;
    dice_bounds_init(&moment);
    const bool ok = dice_solve(&roll, part, order == 1 ? NEED_MEAN : NEED_VARIANCE, context) &&
                    dice_need_numbers(roll, order == 1 ? "mean()" : "variance()", context) &&
                    dice_roll_moment(&moment, roll, order, EXACTLY, context);
    mpq_swap(number, moment.low);
    dice_bounds_clear(&moment);
    dice_roll_free(roll);
    leave_mpfr(host);
    dice_model_free(part);
    return ok;
}

static bool look_up_moment(struct value *value, struct known_means *known, const struct node *node,
                           struct evaluator *evaluator) {
    const size_t key = key_of(known, node, evaluator);
    if (known->results[key].count == 0) {
        if (known->failed)
            return false;
        const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
        if (known->depth == 0)
            known->first_frame = frame;
        known->failed = known->depth == MOST_NESTED_MEANS ||
                        max_u64(frame, known->first_frame) - min_u64(frame, known->first_frame) >
                            MOST_STACK_OF_MEANS;
        if (known->failed)
            return FAULT(evaluator, node->at,
                         "this mean rests on %zu others, each inside the last; carry its value in "
                         "an argument, or choose with best()",
                         known->depth);
        mpq_t number;
        mpq_init(number);
        known->depth++;
        const bool ok = dice_step(evaluator, NESTED_ROLL_SECONDS) &&
                        dice_moment_of_part(number, node->operands[0], node->order, evaluator);
        known->depth--;
        known->failed = !ok;
        known->results[key] = (struct item){dice_number_value(&known->values, number), ok};
        mpq_clear(number);
    }
    *value = dice_value_copy(&evaluator->store, &known->values, known->results[key].value);
    return known->results[key].count > 0;
}

bool dice_unbounded_moment(struct value *value, const struct node *node,
                           struct evaluator *evaluator) {
    dice_context *context = evaluator->work.context;
    if (context->known_means)
        return look_up_moment(value, context->known_means, node, evaluator);
    struct known_means known = {0};
    context->known_means = &known;
    const bool ok = look_up_moment(value, &known, node, evaluator);
    context->known_means = NULL;
    dice_store_free(&known.values);
    dice_store_free(&known.keys);
    dice_free(known.results);
    return ok;
}
