#include "model/bounds.h"

enum { MOST_VISITS = 100 };

/* Well within 64 bits. */
#define MOST_SIZE 0x1p62

static struct range range_of(const struct node *node, size_t *visits);

static bool is_known(struct range range) {
    return range_of_magnitudes(range).high < MOST_SIZE;
}

static struct range range_of_chain(const struct node *chain, size_t *visits) {
    struct range range = range_of(chain->operands[0], visits);
    for (size_t i = 1; i < chain->count; i++) {
        const enum operation op = chain->links[i].op;
        const struct range next = range_of(chain->operands[i], visits);
        const bool stays_whole = is_ring_operation(op) || op == OP_MIN || op == OP_MAX ||
                                 (op == OP_POWER && next.low > 0);
        if (!stays_whole || !is_known(range) || !is_known(next))
            return ANY_RANGE;
        range = dice_range_apply(range, op, next);
    }
    return range;
}

static struct range range_of_sum(const struct node *copies, size_t *visits) {
    const struct range count = range_of(copies->operands[0], visits);
    const struct range each = range_of(copies->operands[1], visits);
    return count.low >= 0 && is_known(each) ? dice_range_apply(count, OP_MULTIPLY, each)
                                            : ANY_RANGE;
}

static struct range range_of(const struct node *node, size_t *visits) {
    if (++*visits > MOST_VISITS)
        return ANY_RANGE;
    struct range range = ANY_RANGE;
    if (node->kind == NODE_NUMBER) {
        range = dice_range_of_integer(node->number);
    } else if (node->kind == NODE_CHAIN) {
        range = range_of_chain(node, visits);
    } else if (node->kind == NODE_NEGATE) {
        range = range_negated(range_of(node->operands[0], visits));
    } else if (node->kind == NODE_TOTAL && node->operands[0]->kind == NODE_COPIES) {
        range = range_of_sum(node->operands[0], visits);
    } else if (node->kind == NODE_DIE) {
        const struct range sides = range_of(node->operands[0], visits);
        range = sides.low >= 1 ? (struct range){1, sides.high} : ANY_RANGE;
    }
    return is_known(range) ? range : ANY_RANGE;
}

struct range dice_literal_range(const struct node *node) {
    return range_of(node, &(size_t){0});
}

/* Only a fixed bound goes, so that the roll keeps its number of throws. */
const struct node *dice_without_idle_bounds(const struct node *node) {
    if (node->random && node->kind == NODE_ABS)
        return dice_literal_range(node->operands[0]).low >= 0 ? node->operands[0] : node;
    if (!node->random || node->kind != NODE_CHAIN || node->count > 2)
        return node;
    const enum operation op = node->links[1].op;
    const struct node *roll = node->operands[!node->operands[0]->random];
    const struct node *bound = node->operands[node->operands[0]->random];
    if (bound->random || (op != OP_MIN && op != OP_MAX))
        return node;
    const struct range outcomes = dice_literal_range(roll);
    const struct range limit = dice_literal_range(bound);
    return (op == OP_MAX ? outcomes.low >= limit.high : outcomes.high <= limit.low) ? roll : node;
}
