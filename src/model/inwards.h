/* A comparison has two outcomes, so the sooner it is made, the smaller the tables. */
#ifndef DICE_MODEL_INWARDS_H
#define DICE_MODEL_INWARDS_H

#include "model/model.h"

/* Moves a comparison with constants into the lets, branches, minima and maxima of its roll, and
 * names the two rolls of a product that it compares. Any other node is left as it is. */
const struct node *dice_compare_inside(struct model *model, const struct node *node);

/* Of two names around a fixed body, the far longer roll goes inside, where it can be searched. */
const struct node *dice_shorter_loop_outside(struct model *model, const struct node *node);

#endif
