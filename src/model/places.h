/* The places of a sequence are independent, so one that is read in just one turn of a loop can be
 * rolled in that turn. */
#ifndef DICE_MODEL_PLACES_H
#define DICE_MODEL_PLACES_H

#include "model/model.h"

/* For `let t = sequence(9, X) in each(i in 1..9, Y)`: `let x = X in Y`, with x for t[i]. NULL if Y
 * reads t in any other way. */
const struct node *dice_roll_in_each_turn(struct model *model, size_t slot,
                                          const struct node *value, const struct node *each);

#endif
