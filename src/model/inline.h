/* Writes out what would hide from variable elimination how a name is used. */
#ifndef DICE_MODEL_INLINE_H
#define DICE_MODEL_INLINE_H

#include "model/model.h"

/* The body of a call, with new names for its arguments and its lets. NULL if it is large or
 * recursive, or is better remembered for each value of its one varying argument. */
const struct node *dice_inline_call(struct model *model, const struct node *call);

/* A copy of the node that reads the slot `to` for `slot`; or NULL if it is large. */
const struct node *dice_renamed(struct model *model, const struct node *node, size_t slot,
                                size_t to);

/* `let (a, b) = (X, Y) in Z` is `let a = X, b = Y in Z`. NULL if the tuple is used as a whole. */
const struct node *dice_split_tuple(struct model *model, const struct node *let);

#endif
