#include "model/slope.h"

#include "base/integer.h"

static int64_t times(int64_t slope, const struct node *factor) {
    return factor->kind == NODE_NUMBER && magnitude(factor->number) <= STEEPEST
               ? slope * factor->number
               : NO_SLOPE;
}

/* That of the chain up to operand i, from that of those before it, and its own. */
static int64_t joined(const struct node *chain, size_t i, int64_t before, int64_t own) {
    const enum operation op = chain->links[i].op;
    if (magnitude(before) > STEEPEST || magnitude(own) > STEEPEST)
        return adds_or_subtracts(op) && before != NO_SLOPE && own != NO_SLOPE ? ANY_SLOPE
                                                                              : NO_SLOPE;
    if (before == 0 && own == 0)
        return 0;
    if (adds_or_subtracts(op))
        return op == OP_ADD ? before + own : before - own;
    if (op == OP_MULTIPLY)
        return own == 0 ? times(before, chain->operands[i])
               : i == 1 ? times(own, chain->operands[0])
                        : NO_SLOPE;
    return before != own                  ? NO_SLOPE
           : is_comparison(op)            ? 0
           : op == OP_MIN || op == OP_MAX ? own
                                          : NO_SLOPE;
}

static int64_t slope_of_chain(const struct node *chain, const struct marks *names,
                              struct slope_trial *trial) {
    int64_t slope = dice_slope_of(chain->operands[0], names, trial);
    for (size_t i = 1; slope != NO_SLOPE && i < chain->count; i++) {
        slope = joined(chain, i, slope, dice_slope_of(chain->operands[i], names, trial));
        slope = slope != ANY_SLOPE && magnitude(slope) > STEEPEST ? NO_SLOPE : slope;
    }
    return slope;
}

/* Whether the operands have the slope 0, but for those from `first` up to `end`. */
static bool others_stay(const struct node *node, size_t first, size_t end,
                        const struct marks *names, struct slope_trial *trial) {
    for (size_t i = 0; i < node->count; i++)
        if ((i < first || i >= end) && dice_slope_of(node->operands[i], names, trial) != 0)
            return false;
    return true;
}

static int64_t slope_of_call(const struct node *call, const struct marks *names,
                             struct slope_trial *trial) {
    if (!others_stay(call, trial->parameter, trial->parameter + 1, names, trial))
        return NO_SLOPE;
    const int64_t slope = dice_slope_of(call->operands[trial->parameter], names, trial);
    return magnitude(slope) > STEEPEST                  ? NO_SLOPE
           : trial->slope == ANY_SLOPE                  ? ANY_SLOPE
           : magnitude(slope * trial->slope) > STEEPEST ? NO_SLOPE
                                                        : slope * trial->slope;
}

int64_t dice_slope_of(const struct node *node, const struct marks *names,
                      struct slope_trial *trial) {
    if (!needs_marked(node, names))
        return 0;
    if (trial->visits == 0)
        return NO_SLOPE;
    trial->visits--;
    const struct node *const *operands = node->operands;
    switch (node->kind) {
    case NODE_VARIABLE:
        return node->numeric && !node->is_throw ? mark_of(node->slot, names) : NO_SLOPE;
    case NODE_CHAIN:
        return slope_of_chain(node, names, trial);
    case NODE_NEGATE: {
        const int64_t slope = dice_slope_of(operands[0], names, trial);
        return magnitude(slope) > STEEPEST ? slope : -slope;
    }
    case NODE_LET: {
        const struct marks own = {node->slot, dice_slope_of(operands[0], names, trial), names};
        return own.mark == NO_SLOPE ? NO_SLOPE : dice_slope_of(operands[1], &own, trial);
    }
    case NODE_IF: {
        const int64_t then = dice_slope_of(operands[1], names, trial);
        const int64_t otherwise = dice_slope_of(operands[2], names, trial);
        return !others_stay(node, 1, 3, names, trial)        ? NO_SLOPE
               : then == ANY_SLOPE                           ? otherwise
               : then == otherwise || otherwise == ANY_SLOPE ? then
                                                             : NO_SLOPE;
    }
    case NODE_GIVEN:
        return others_stay(node, 0, 1, names, trial) ? dice_slope_of(operands[0], names, trial)
                                                     : NO_SLOPE;
    default:
        return node->kind == NODE_CALL && node->definition == trial->definition
                   ? slope_of_call(node, names, trial)
               : others_stay(node, 0, 0, names, trial) ? 0
                                                       : NO_SLOPE;
    }
}
