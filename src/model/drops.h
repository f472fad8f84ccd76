/* `r - lowest(r)` is the total of `r` with `dl1`, which is one reading and not two. */
#ifndef DICE_MODEL_DROPS_H
#define DICE_MODEL_DROPS_H

#include "model/model.h"

/* The body of a let, with each such sum written so. */
const struct node *dice_with_drops(struct model *model, size_t slot, const struct node *value,
                                   const struct node *body);

#endif
