/* Sums of fair dice and constants, which need no table until someone asks for one. */
#include "notation/evaluator.h"

static bool has_consecutive_faces(const struct node *dice) {
    for (size_t i = 0; i < dice->face_count; i++) {
        const struct face_range *range = &dice->faces[i];
        if (mpq_cmp_ui(range->weight, 1, 1) != 0 ||
            (i > 0 && (range->low == INT64_MIN || range->low - 1 != range[-1].high)))
            return false;
    }
    return true;
}

bool dice_is_fair_sum(const struct node *node) {
    if (!node->random)
        return true;
    switch (node->kind) {
    case NODE_DICE:
        return !has_modifiers(&node->modifiers) && !node->children[0]->random &&
               (node->faces ? has_consecutive_faces(node) : !node->children[1]->random);
    case NODE_NEGATE:
        return dice_is_fair_sum(node->children[0]);
    case NODE_REPEAT:
        return !node->children[0]->random && dice_is_fair_sum(node->children[1]);
    case NODE_CHAIN:
        for (size_t i = 0; i < node->count && node->level == LEVEL_SUM; i++)
            if (!dice_is_fair_sum(node->children[i]))
                return false;
        return node->level == LEVEL_SUM;
    default:
        return false;
    }
}

struct terms {
    struct fair_sum fair;
    int64_t min, max;
};

static bool collect(struct terms *terms, const struct node *node, size_t count,
                    struct evaluator *evaluator);

static bool constant(int64_t *value, struct dist *point) {
    if (!point)
        return false;
    *value = dist_min(point);
    dice_dist_free(point);
    return true;
}

static bool overflows(const char *at, struct evaluator *evaluator) {
    dice_work_overflow(&evaluator->work);
    fault_at(evaluator, at);
    return false;
}

static void add_group(struct fair_sum *fair, struct dice_group group) {
    for (size_t i = 0; i < fair->count; i++) {
        if (fair->groups[i].sides == group.sides) {
            fair->groups[i].dice += group.dice;
            return;
        }
    }
    fair->groups = dice_reserve(fair->groups, fair->count + 1, sizeof group);
    fair->groups[fair->count++] = group;
}

/* A fair sum is symmetric, so subtracting it moves only the ends. */
static bool join(struct terms *terms, bool subtracts, const struct node *node, const char *at,
                 struct evaluator *evaluator) {
    struct terms part = {0};
    bool ok = collect(&part, node, 0, evaluator);
    if (ok && (subtracts ? __builtin_sub_overflow(terms->min, part.max, &terms->min) ||
                               __builtin_sub_overflow(terms->max, part.min, &terms->max)
                         : __builtin_add_overflow(terms->min, part.min, &terms->min) ||
                               __builtin_add_overflow(terms->max, part.max, &terms->max)))
        ok = overflows(at, evaluator);
    for (size_t i = 0; ok && i < part.fair.count; i++)
        add_group(&terms->fair, part.fair.groups[i]);
    dice_free(part.fair.groups);
    return ok;
}

static bool collect_die(struct terms *terms, const struct node *dice, struct evaluator *evaluator) {
    terms->min = dice->faces ? dice->faces[0].low : 1;
    if (dice->faces)
        terms->max = dice->faces[dice->face_count - 1].high;
    else if (!constant(&terms->max, dice_evaluate(dice->children[1], evaluator)))
        return false;
    if (terms->max < terms->min) {
        bad_input(evaluator, dice->children[1]->at, NO_SIDES);
        return false;
    }
    if (distance(terms->min, terms->max) >= INT64_MAX)
        return overflows(dice->at, evaluator);
    if (terms->max > terms->min)
        add_group(&terms->fair, (struct dice_group){1, distance(terms->min, terms->max) + 1});
    return true;
}

static bool collect_copies(struct terms *terms, const struct node *node,
                           struct evaluator *evaluator) {
    int64_t copies = 0;
    if (!constant(&copies, dice_evaluate_count(node->children[0], evaluator)) ||
        !(node->kind == NODE_DICE ? collect_die(terms, node, evaluator)
                                  : collect(terms, node->children[1], 0, evaluator)))
        return false;
    const uint64_t largest = magnitude(terms->min) | magnitude(terms->max);
    if (__builtin_mul_overflow(terms->min, copies, &terms->min) ||
        __builtin_mul_overflow(terms->max, copies, &terms->max)) {
        overflows(node->at, evaluator);
        /* So many dice are a matter of size, whatever their sides. */
        if ((uint64_t)copies > largest)
            evaluator->work.context->status = DICE_OVER_LIMIT;
        return false;
    }
    if (copies == 0)
        terms->fair.count = 0;
    for (size_t i = 0; i < terms->fair.count; i++)
        terms->fair.groups[i].dice *= (uint64_t)copies;
    return true;
}

/* `terms` starts empty. */
static bool collect(struct terms *terms, const struct node *node, size_t count,
                    struct evaluator *evaluator) {
    if (!node->random && count == 0) {
        const bool ok = constant(&terms->min, dice_evaluate(node, evaluator));
        terms->max = terms->min;
        return ok;
    }
    if (node->kind == NODE_NEGATE)
        return join(terms, true, node->children[0], node->at, evaluator);
    if (node->kind != NODE_CHAIN)
        return collect_copies(terms, node, evaluator);
    for (size_t i = 0; i < (count ? count : node->count); i++) {
        const struct node *child = node->children[i];
        if (!join(terms, i > 0 && child->join == OP_SUBTRACT, child, child->join_at, evaluator))
            return false;
    }
    return true;
}

dice_roll *dice_fair_sum(const struct node *node, size_t count, struct evaluator *evaluator) {
    struct terms terms = {0};
    bool ok = collect(&terms, node, count, evaluator);
    if (ok && distance(terms.min, terms.max) >= INT64_MAX) {
        ok = FAIL(evaluator->work.context, DICE_OVER_LIMIT,
                  "this roll has too many outcomes to count in 64 bits; use fewer or smaller dice");
        fault_at(evaluator, node->at);
    }
    if (ok)
        return dice_roll_of_fair_sum(terms.fair, terms.min);
    dice_free(terms.fair.groups);
    return NULL;
}
