/* Names that are only ever used together, in their sum, their least or their greatest, are one
 * throw. Its methods then take the place of a loop for each name. */
#ifndef DICE_MODEL_GATHER_H
#define DICE_MODEL_GATHER_H

#include "model/model.h"

/* `let a = A, b = B, c = C in a + b + c - min(a, b, c)` is `let r = {A, B, C} in r - lowest(r)`.
 * NULL if no such run of lets starts here. */
const struct node *dice_gather_lets(struct model *model, const struct node *let);

#endif
