/* Whether an expression is a multiple of an unknown, plus terms without it. */
#ifndef DICE_MODEL_AFFINE_H
#define DICE_MODEL_AFFINE_H

#include "model/model.h"

struct unknown {
    bool (*is_in)(const struct node *node, const void *data);
    const void *data;
};

/* A caller's further demand on operand i of a sum, a product or a negation. */
typedef bool operand_test(const struct node *node, size_t i, struct unknown unknown);

struct unknown dice_unknown_in_slot(const size_t *slot);

/* `allows` may be NULL. */
bool dice_is_affine(const struct node *node, struct unknown unknown, operand_test *allows);

/* Whether the node's mean is linear in that of each operand that needs the slot. */
bool dice_is_linear_in(const struct node *node, size_t slot);

#endif
