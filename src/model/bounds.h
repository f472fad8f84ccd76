/* What the literals of a roll show of its outcomes. */
#ifndef DICE_MODEL_BOUNDS_H
#define DICE_MODEL_BOUNDS_H

#include "base/range.h"
#include "model/model.h"

/* Finite only for whole-number arithmetic on literals and plain dice, which has no error and no
 * condition. Otherwise it is any range. */
struct range dice_literal_range(const struct node *node);

/* `max(1, 99d6)` and `abs(99d6)` are `99d6`. Any other node is left as it is. */
const struct node *dice_without_idle_bounds(const struct node *node);

#endif
