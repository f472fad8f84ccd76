/* Variable elimination: a `let` multiplies the work only where its name is live. */
#ifndef DICE_MODEL_SINK_H
#define DICE_MODEL_SINK_H

#include "model/model.h"

/* `let slot = value in node` with the let further down or gone; or NULL if it cannot move. */
const struct node *dice_sink_let(struct model *model, size_t slot, const struct node *value,
                                 const struct node *node);

/* `let a = A, b = B in f(a - b)` is `let a = A - B, b = 0 in f(a - b)`. NULL if that does not
 * apply. It counts `visits` down for the nodes that it looks at. */
const struct node *dice_merge_lets(struct model *model, size_t slot, const struct node *value,
                                   const struct node *inner, size_t *visits);

#endif
