/* A look at the whole tree before any step is taken, so that a roll is refused at once rather
 * than after its affordable parts. Sizes here are lower bounds: it must never refuse a roll that
 * the evaluator would finish. */
#include "notation/evaluator.h"

struct shape {
    double rows, bits;
};

struct forecast {
    const struct tree *tree;
    dice_context *context;
    double seconds;
    bool ok;
};

static const struct shape unknown = {1, 0};

static struct shape shape_of(const struct node *node, struct forecast *forecast);

static void expect(struct forecast *forecast, struct cost cost, const char *at) {
    forecast->seconds += cost.seconds;
    cost.seconds = forecast->seconds;
    if (forecast->ok &&
        !dice_afford(cost, "this roll", "use fewer or smaller dice", forecast->context)) {
        forecast->ok = false;
        dice_tree_point(forecast->tree, at, forecast->context);
    }
}

static struct cost table_cost(struct shape shape) {
    /* Weights near the ends of a table are short. */
    const double bits = shape.bits / 2;
    return (struct cost){table_seconds(shape.rows, bits), table_bytes(shape.rows, bits), 0};
}

static struct shape table(struct shape shape, const char *at, struct forecast *forecast) {
    expect(forecast, table_cost(shape), at);
    return shape;
}

static double literal(const struct node *node) {
    return node->kind == NODE_NUMBER ? fmax(0, (double)node->value) : 0;
}

static struct shape shape_of_dice(const struct node *dice, struct forecast *forecast) {
    const struct modifiers *modifiers = &dice->modifiers;
    const double count =
        fmax(literal(dice->children[0]), shape_of(dice->children[0], forecast).rows - 1);
    const double sides =
        dice->faces ? 1
                    : fmax(literal(dice->children[1]), shape_of(dice->children[1], forecast).rows);
    if (modifiers->step_count || modifiers->success.given || modifiers->keep_count > 1)
        return unknown;
    double kept = count;
    if (modifiers->keep_count) {
        const double named = fmin(count, (double)modifiers->keeps->count);
        kept = modifiers->keeps->drops ? count - named : named;
    }
    if (kept > 0 && kept < count && sides > 1) {
        const struct cost cost = dice_keep_highest_cost(count, kept, sides, sides, 2, log2(sides));
        expect(forecast, (struct cost){cost.seconds / 4, 0, 0}, dice->at);
    }
    return table((struct shape){kept * (sides - 1) + 1, kept > 0 ? count * log2(sides) : 0},
                 dice->at, forecast);
}

static struct shape shape_of_chain(const struct node *chain, struct forecast *forecast) {
    struct node *const *child = chain->children;
    if (is_fair_tail(chain))
        return unknown;
    struct shape shape = shape_of(child[0], forecast);
    for (size_t i = 1; i < chain->count; i++) {
        const struct shape next = shape_of(child[i], forecast);
        const enum operation op = child[i]->join;
        if (op >= OP_MULTIPLY && op <= OP_MODULO)
            expect(forecast, dice_pairwise_cost(shape.rows * next.rows, 1, shape.bits, next.bits),
                   child[i]->join_at);
        if (op == OP_ADD || op == OP_SUBTRACT)
            shape = (struct shape){shape.rows + next.rows - 1, shape.bits + next.bits};
        else if (op == OP_MULTIPLY && (next.rows > 1 || literal(child[i]) > 0) && shape.rows > 1)
            shape = (struct shape){fmax(shape.rows, next.rows), shape.bits + next.bits};
        else
            shape = unknown;
    }
    return table(shape, chain->at, forecast);
}

static struct shape shape_of(const struct node *node, struct forecast *forecast) {
    if (node->kind == NODE_DICE)
        return shape_of_dice(node, forecast);
    if (node->kind == NODE_CHAIN || node->kind == NODE_EXTREME)
        return shape_of_chain(node, forecast);
    /* A branch may never be evaluated, and a pool's members are not summed. */
    const size_t sure = node->kind == NODE_IF ? 1 : node->kind == NODE_POOL ? 0 : node->count;
    struct shape shape = unknown;
    for (size_t i = 0; i < sure; i++)
        shape = shape_of(node->children[i], forecast);
    if (node->kind == NODE_REPEAT) {
        const double count = literal(node->children[0]);
        return table((struct shape){count * (shape.rows - 1) + 1, count * shape.bits}, node->at,
                     forecast);
    }
    return node->kind == NODE_NEGATE || node->kind == NODE_ROUND || node->kind == NODE_LET
               ? shape
               : unknown;
}

bool dice_forecast(struct cost *least, const struct tree *tree, dice_context *context) {
    *least = (struct cost){0, 0, 0};
    if (dice_is_fair_sum(tree->root))
        return true;
    struct forecast forecast = {tree, context, 0, true};
    least->memory = table_cost(shape_of(tree->root, &forecast)).memory;
    least->seconds = forecast.seconds;
    return forecast.ok;
}
