/* An accumulator is a parameter that a recursion only adds to, and gives in the end. Then
 * f(x, n) is n + f(x, 0), so it need not be part of any state. */
#ifndef DICE_MODEL_ACCUMULATOR_H
#define DICE_MODEL_ACCUMULATOR_H

#include "model/model.h"

/* For a recursive definition: the same with each accumulator 0, or else itself. */
const struct definition *dice_without_accumulators(struct model *model,
                                                   const struct definition *definition);

/* The call as one of what that gave, with the arguments for the accumulators added to it. */
const struct node *dice_add_accumulators(struct model *model, const struct node *call,
                                         const struct definition *definition);

#endif
