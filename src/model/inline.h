/* Writes out what would hide from variable elimination how a name is used. */
#ifndef DICE_MODEL_INLINE_H
#define DICE_MODEL_INLINE_H

#include "model/model.h"

/* The body of a call, with new names for its arguments and its lets. NULL if it is large or
 * recursive, or is better remembered for each value of its one varying argument. */
const struct node *dice_inline_call(struct model *model, const struct node *call);

/* `let (a, b) = (X, Y) in Z` is `let a = X, b = Y in Z`, also where a call or a short sequence
 * gives the tuple, or an index reads it. NULL if the tuple is used as a whole. */
const struct node *dice_split_tuple(struct model *model, const struct node *let);

#endif
