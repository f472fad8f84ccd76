#include "model/affine.h"

static bool has_slot(const struct node *node, const void *slot) {
    return needs_slot(node, *(const size_t *)slot);
}

struct unknown dice_unknown_in_slot(const size_t *slot) {
    return (struct unknown){has_slot, slot};
}

static bool is_linear(const struct node *node, struct unknown unknown) {
    if (node->kind == NODE_NEGATE || is_sum(node))
        return true;
    size_t users = 0;
    for (size_t i = 0; node->kind == NODE_CHAIN && i < node->count; i++) {
        const enum operation op = i > 0 ? node->links[i].op : OP_MULTIPLY;
        const bool uses = unknown.is_in(node->operands[i], unknown.data);
        if (op != OP_MULTIPLY && (op != OP_RATIO || uses))
            return false;
        users += uses;
    }
    return users == 1;
}

bool dice_is_linear_in(const struct node *node, size_t slot) {
    return is_linear(node, dice_unknown_in_slot(&slot));
}

bool dice_is_affine(const struct node *node, struct unknown unknown, operand_test *allows) {
    if (node->kind == NODE_VARIABLE || !unknown.is_in(node, unknown.data))
        return true;
    bool is = is_linear(node, unknown);
    for (size_t i = 0; is && i < node->count; i++)
        is = (!allows || allows(node, i, unknown)) &&
             dice_is_affine(node->operands[i], unknown, allows);
    return is;
}
