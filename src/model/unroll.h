/* A recursion that passes on an unbounded roll, or a product of rolls, has too many states. But if
 * known numbers say how often it goes round, it is a finite roll, which has all the methods of one.
 */
#ifndef DICE_MODEL_UNROLL_H
#define DICE_MODEL_UNROLL_H

#include "model/model.h"

/* Whether a recursive definition passes such a roll on, and decides by none when to stop. */
bool dice_is_worth_unrolling(const struct definition *definition);

/* The call with every call of its definition written out; NULL if that takes too many nodes. */
const struct node *dice_unrolled(struct model *model, const struct node *call);

/* The body with the other definitions of its cycle written out. NULL if it has none, or if they
 * are long or have a cycle among themselves. */
const struct node *dice_without_partners(struct model *model, const struct definition *definition);

#endif
