/* The body is followed twice, with 0 and 1 for the name. That gives two points on each line that
 * it compares with 0, and so the line's root. */
#include "eval/thresholds.h"

#include "eval/parts.h"
#include "model/affine.h"

enum { MOST_STEPS = 2000 };

enum dependence { ON_NOTHING, ON_THE_NAME, ON_OTHER_ROLLS };

struct follower {
    enum dependence *slots;   /* ON_THE_NAME is a multiple of it, plus a constant */
    struct thresholds *lines; /* their values at the present point */
    size_t steps;
    bool failed; /* by a limit, and not by a value */
    struct evaluator *evaluator;
};

void dice_thresholds_free(struct thresholds *thresholds) {
    while (thresholds->count > 0)
        mpq_clear(thresholds->each[--thresholds->count]);
}

static mpq_ptr add_threshold(struct thresholds *thresholds) {
    mpq_init(thresholds->each[thresholds->count]);
    return thresholds->each[thresholds->count++];
}

static bool needs(const struct follower *follower, const struct node *node,
                  enum dependence dependence) {
    for (size_t i = 0; i < node->need_count; i++)
        if (follower->slots[node->needs[i]] == dependence)
            return true;
    return false;
}

static bool uses_name(const struct node *node, const void *follower) {
    return needs(follower, node, ON_THE_NAME);
}

static bool is_line(const struct follower *follower, const struct node *node) {
    return !node->random && !node->is_throw && !needs(follower, node, ON_OTHER_ROLLS) &&
           dice_is_affine(node, (struct unknown){uses_name, follower}, NULL);
}

/* A bad value may lie in a branch that is never taken, so it is left for the evaluation to find. */
static bool check(struct follower *follower, bool ok) {
    struct evaluator *evaluator = follower->evaluator;
    follower->failed = !ok && evaluator->work.context->status != DICE_BAD_INPUT;
    if (!ok && !follower->failed)
        evaluator->fault = NULL;
    return ok;
}

static bool number_of(mpq_t number, struct follower *follower, const struct node *node) {
    return check(follower, dice_fraction_of(number, node, "this side", follower->evaluator));
}

static const struct node *within_abs(const struct node *side) {
    return side->kind == NODE_ABS ? side->operands[0] : side;
}

/* |a| or a passes |b| or b only where a - b or a + b is 0. */
static bool add_lines(struct follower *follower, const struct node *comparison) {
    const struct node *const *sides = comparison->operands;
    mpq_t a, b;
    mpq_inits(a, b, NULL);
    const bool ok = follower->lines->count + 2 <= MOST_THRESHOLDS &&
                    number_of(a, follower, within_abs(sides[0])) &&
                    number_of(b, follower, within_abs(sides[1]));
    if (ok)
        mpq_sub(add_threshold(follower->lines), a, b);
    if (ok && (sides[0]->kind == NODE_ABS || sides[1]->kind == NODE_ABS))
        mpq_add(add_threshold(follower->lines), a, b);
    mpq_clears(a, b, NULL);
    return ok;
}

static enum dependence dependence_of_line(const struct follower *follower,
                                          const struct node *line) {
    return uses_name(line, follower) ? ON_THE_NAME : ON_NOTHING;
}

static bool passes_lines(const struct follower *follower, const struct node *call) {
    bool passes = call->kind == NODE_CALL && !call->definition->cycle;
    for (size_t i = 0; passes && i < call->count; i++)
        passes = is_line(follower, call->operands[i]);
    return passes;
}

static bool follow(struct follower *follower, const struct node *node) {
    struct evaluator *evaluator = follower->evaluator;
    const struct node *const *operands = node->operands;
    if (!uses_name(node, follower))
        return true;
    if (node->kind == NODE_VARIABLE || ++follower->steps > MOST_STEPS)
        return false;
    if (is_comparing(node) && is_line(follower, within_abs(operands[0])) &&
        is_line(follower, within_abs(operands[1])))
        return add_lines(follower, node);
    if (node->kind == NODE_LET && is_line(follower, operands[0])) {
        follower->slots[node->slot] = dependence_of_line(follower, operands[0]);
        return check(follower,
                     dice_value_of(&evaluator->slots[node->slot], operands[0], evaluator)) &&
               follow(follower, operands[1]);
    }
    if (passes_lines(follower, node)) {
        for (size_t i = 0; i < node->count; i++)
            follower->slots[node->definition->first_slot + i] =
                dependence_of_line(follower, operands[i]);
        return check(follower, dice_pass_arguments(node, evaluator)) &&
               follow(follower, node->definition->body);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < node->count; i++) {
        if (i + 1 == node->count && slot_filled_by(node) != SIZE_MAX)
            follower->slots[slot_filled_by(node)] = ON_OTHER_ROLLS;
        ok = follow(follower, operands[i]);
    }
    return ok;
}

enum attempt dice_thresholds_of_let(struct thresholds *thresholds, const struct node *let,
                                    struct evaluator *evaluator) {
    struct thresholds at[2] = {{.count = 0}, {.count = 0}};
    struct follower follower = {dice_alloc(evaluator->model->slot_count, sizeof(enum dependence)),
                                .evaluator = evaluator};
    bool ok = true;
    for (int point = 0; ok && point < 2; point++) {
        follower.slots[let->slot] = ON_THE_NAME;
        follower.lines = &at[point];
        follower.steps = 0;
        evaluator->slots[let->slot] = integer_value(point);
        ok = follow(&follower, let->operands[1]);
    }
    for (size_t i = 0; ok && i < at[0].count; i++) {
        mpq_ptr fall = at[1].each[i];
        mpq_sub(fall, at[0].each[i], fall);
        if (mpq_sgn(fall) != 0)
            mpq_div(add_threshold(thresholds), at[0].each[i], fall);
    }
    dice_thresholds_free(&at[0]);
    dice_thresholds_free(&at[1]);
    dice_free(follower.slots);
    return follower.failed ? ATTEMPT_FAILED : suited_if(ok);
}

enum attempt dice_thresholds_of_size(struct thresholds *thresholds, const struct node *bound,
                                     struct evaluator *evaluator) {
    struct follower follower = {.evaluator = evaluator};
    mpq_ptr size = add_threshold(thresholds);
    const bool ok = number_of(size, &follower, bound);
    mpq_neg(add_threshold(thresholds), size);
    return follower.failed ? ATTEMPT_FAILED : suited_if(ok);
}
