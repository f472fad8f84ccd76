#include "model/inwards.h"

#include <math.h>

#include "base/memory.h"
#include "model/bounds.h"
#include "model/edit.h"

enum { MOST_BRANCHES = 200, MOST_FIXED_NODES = 100 };

/* A roll is far longer than another if it has so many outcomes, and so many times as many. */
#define LONG_LOOP 1000.0
#define LONGER_LOOP 16.0

/* Adding a die to a table of so many rows takes about as long as one chance of a long sum. */
#define LONG_SUM 2e5

/* ---- The order of two loops. ---- */

/* The size of the greatest outcome; NAN unless literals show it. */
static double rough_size(const struct node *node) {
    const struct range range = dice_literal_range(node);
    return range_is_finite(range) ? range_of_magnitudes(range).high : NAN;
}

const struct node *dice_shorter_loop_outside(struct model *model, const struct node *node) {
    const struct node *inner = node->kind == NODE_LET ? node->operands[1] : node;
    if (inner == node || inner->kind != NODE_LET || inner->operands[1]->random || !is_bounded(node))
        return node;
    const struct node *values[] = {node->operands[0], inner->operands[0]};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (!values[i]->random || values[i]->is_throw || values[i]->need_count > 0)
            return node;
    const double outer_size = rough_size(values[0]);
    if (!(outer_size >= LONG_LOOP && outer_size >= LONGER_LOOP * rough_size(values[1])))
        return node;
    return dice_with_operand(model, inner, 1,
                             dice_with_operand(model, node, 1, inner->operands[1]));
}

/* ---- The rolls of a comparison. ---- */

/* The random parts that arithmetic joins. */
struct factors {
    const struct node *each[2];
    size_t count;
    bool nonlinear; /* in the two together */
    bool bends;     /* some operation is no line, even in one of them */
    bool varies;    /* some fixed part has a name, or differs among the rolls of a grid */
};

static bool is_arithmetic(const struct node *node) {
    return node->kind == NODE_CHAIN || node->kind == NODE_NEGATE || node->kind == NODE_ABS;
}

static bool varies(const struct node *fixed, size_t *visits) {
    bool does = fixed->need_count > 0 || fixed->parameter || ++*visits > MOST_FIXED_NODES;
    for (size_t i = 0; !does && i < fixed->count; i++)
        does = varies(fixed->operands[i], visits);
    return does;
}

static void find_factors(struct factors *factors, const struct node *node) {
    factors->varies |= !node->random && varies(node, &(size_t){0});
    if (!is_arithmetic(node) && node->random && factors->count++ < COUNT_OF(factors->each)) {
        factors->each[factors->count - 1] = node;
        factors->nonlinear |= node->kind == NODE_LET;
    }
    const size_t before = factors->count;
    for (size_t i = 0;
         is_arithmetic(node) && node->random && i < node->count && factors->count <= 2; i++) {
        const enum operation op = i > 0 ? node->links[i].op : OP_ADD;
        factors->nonlinear |= op == OP_POWER;
        factors->bends |= !is_ring_operation(op) && !is_comparison(op);
        factors->nonlinear |= (op == OP_MULTIPLY || is_division(op)) && factors->count > before &&
                              node->operands[i]->random;
        find_factors(factors, node->operands[i]);
    }
}

struct replacement {
    struct model *model;
    const struct node *part; /* or NULL, for new names */
};

static const struct node *replace_factors(const struct node *node, void *data) {
    const struct replacement *replacement = data;
    if (!node->random)
        return node;
    return is_arithmetic(node) ? dice_mapped(replacement->model, node, replace_factors, data)
           : replacement->part ? replacement->part
                               : dice_model_new_name(replacement->model, node->at);
}

/* A table of X * Y has a row for most pairs. With names for X and Y, the evaluator searches for
 * where the comparison changes instead. */
static const struct node *name_pair(struct model *model, const struct node *comparison,
                                    const struct factors *factors) {
    const size_t slot = model->slot_count;
    const struct node *body = replace_factors(comparison, &(struct replacement){model, NULL});
    return dice_shorter_loop_outside(
        model, dice_model_let(model, slot, factors->each[0],
                              dice_model_let(model, slot + 1, factors->each[1], body)));
}

/* ---- Moving it inwards. ---- */

struct descent {
    struct model *model;
    size_t branches;
};

static const struct node *moved(struct descent *descent, const struct node *node);

static const struct node *into_results(struct descent *descent, const struct node *comparison,
                                       const struct node *roll) {
    for (size_t i = 0; i < roll->count; i++) {
        if (!is_result(roll, i))
            continue;
        struct replacement result = {descent->model, roll->operands[i]};
        roll = dice_with_operand(descent->model, roll, i,
                                 moved(descent, replace_factors(comparison, &result)));
    }
    return roll;
}

/* With a name for the number of its dice, a long sum needs a few chances and no table. */
static const struct node *with_named_count(struct model *model, const struct node *sum) {
    const struct node *dice = sum->kind == NODE_TOTAL ? sum->operands[0] : sum;
    if (dice->kind != NODE_COPIES || !dice->operands[0]->random || !(rough_size(sum) >= LONG_SUM))
        return sum;
    const struct node *name = dice_model_new_name(model, dice->operands[0]->at);
    return dice_model_let(
        model, name->slot, dice->operands[0],
        dice_with_operand(model, sum, 0, dice_with_operand(model, dice, 0, name)));
}

static bool is_extreme(const struct node *node) {
    bool is = node->kind == NODE_CHAIN && node->random && dice_is_numeric(node) &&
              (node->links[1].op == OP_MIN || node->links[1].op == OP_MAX);
    for (size_t i = 2; is && i < node->count; i++)
        is = node->links[i].op == node->links[1].op;
    return is;
}

/* `max(X, Y) > 9` is `max(X > 9, Y > 9)`, and `max(X, Y) < 9` is `min(X < 9, Y < 9)`. */
static const struct node *into_extreme(struct descent *descent, const struct node *comparison,
                                       size_t side) {
    const struct node *extreme = comparison->operands[side];
    const bool rises = dice_compares(side == 0 ? 1 : -1, comparison->links[1].op, 0);
    const enum operation op = (extreme->links[1].op == OP_MAX) == rises ? OP_MAX : OP_MIN;
    struct links tests = {0};
    for (size_t i = 0; i < extreme->count; i++)
        dice_append(&tests, (struct link){op, extreme->at},
                    moved(descent, dice_with_operand(descent->model, comparison, side,
                                                     extreme->operands[i])));
    return dice_model_chain(descent->model, tests);
}

/* A bound that varies stays outside, so that one table of the roll serves for all its values. */
static const struct node *moved(struct descent *descent, const struct node *node) {
    if (!is_comparing(node) || !node->random || !is_bounded(node))
        return node;
    const bool goes_on = ++descent->branches <= MOST_BRANCHES;
    const enum operation op = node->links[1].op;
    for (size_t side = 0; goes_on && op != OP_EQUAL && op != OP_UNEQUAL && side < 2; side++) {
        const struct node *bound = node->operands[!side];
        if (is_extreme(node->operands[side]) && !bound->random && !varies(bound, &(size_t){0}))
            return into_extreme(descent, node, side);
    }
    struct factors factors = {0};
    find_factors(&factors, node);
    if (goes_on && factors.count == 1 && !factors.varies) {
        const struct node *roll =
            factors.bends ? factors.each[0] : with_named_count(descent->model, factors.each[0]);
        return passes_on(roll) ? into_results(descent, node, roll) : node;
    }
    return factors.count == 2 && factors.nonlinear ? name_pair(descent->model, node, &factors)
                                                   : node;
}

const struct node *dice_compare_inside(struct model *model, const struct node *node) {
    const struct node *result = moved(&(struct descent){model, 0}, node);
    return result->depth < MAX_MODEL_DEPTH ? result : node;
}
