/* Rewrites that keep only the mean, by its linearity. */
#ifndef DICE_MODEL_LINEARITY_H
#define DICE_MODEL_LINEARITY_H

#include "model/model.h"

/* Each term of a sum rolls the names for itself, and what multiplies a recursion is its mean. */
const struct node *dice_with_same_mean(struct model *model, const struct node *node);

#endif
