/* A node with the values of the slots that it needs, as a key in a store. */
#ifndef DICE_EVAL_KEYS_H
#define DICE_EVAL_KEYS_H

#include "eval/evaluator.h"

/* The key's index, which is the next one if it is new. A `tag` tells apart keys of one node. The
 * values are those of the slots from `first_slot` on, such as a call's arguments. */
size_t dice_add_key_with(struct store *keys, const struct node *node, uint64_t tag,
                         const struct value *slots, size_t first_slot);

static inline size_t dice_add_node_key(struct store *keys, const struct node *node, uint64_t tag,
                                       const struct evaluator *evaluator) {
    return dice_add_key_with(keys, node, tag, evaluator->slots, 0);
}

/* Fills the slots from a key, and returns its node. */
const struct node *dice_enter_node_key(const struct store *keys, size_t index,
                                       struct evaluator *evaluator);

#endif
