/* Names that are only compared with each other. Their ranks can stand for their values. */
#ifndef DICE_MODEL_RANKS_H
#define DICE_MODEL_RANKS_H

#include "model/model.h"

enum { FEWEST_RANKED_NAMES = 3, MOST_RANKED_NAMES = 7 };

/* How many lets from this one on give such names to independent numbers; 0 if that is not within
 * those bounds. */
size_t dice_ranked_names(const struct node *let);

#endif
