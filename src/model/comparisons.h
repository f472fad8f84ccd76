/* Rewrites that go by the sides of a comparison. */
#ifndef DICE_MODEL_COMPARISONS_H
#define DICE_MODEL_COMPARISONS_H

#include "model/model.h"

/* `if a > b then a else b` is `max(a, b)`. Any other node is left as it is. */
const struct node *dice_as_extreme(struct model *model, const struct node *node);

/* In the node, `a + X > 9` becomes `X > 9 - a`, where `a` has the slot. Then one table of X serves
 * for each value of the name. */
const struct node *dice_isolate_rolls(struct model *model, const struct node *node, size_t slot);

/* A roll that only compares something with a constant: `model->root op constant`. */
struct threshold {
    const struct model *model; /* for dice_model_free(); NULL for any other roll */
    enum operation op;
    const struct node *constant; /* of that model */
};

/* It looks through lets, and calls with literal arguments. The new model has no notes. */
struct threshold dice_threshold_of(const struct model *model);

#endif
