/* A body that is not additive may still read a named throw only through a few parts that are. */
#ifndef DICE_MODEL_ADDITIVE_PARTS_H
#define DICE_MODEL_ADDITIVE_PARTS_H

#include "model/edit.h"

/* The let's body with the number of dice, the names of additive parts and other names for the throw
 * written out, so that parts meet in their sums. */
const struct node *dice_without_named_parts(struct model *model, size_t slot,
                                            const struct node *value, const struct node *body);

/* `let r = 9d6 in f(X, Y)` is `let (x, y) = 9#(let r = 1d6 in (X, Y)) in f(x, y)`, for additive X
 * and Y. NULL unless that is likely to have far fewer states than a fold of the readings. */
const struct node *dice_sum_parts_over_dice(struct model *model, size_t slot,
                                            const struct node *value, const struct node *body);

#endif
