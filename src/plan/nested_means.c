#include "plan/nested_means.h"

#include "model/project.h"
#include "number/environment.h"
#include "plan/solve.h"
#include "roll/query.h"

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
