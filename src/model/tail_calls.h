/* A recursion whose calls are all results is a loop. What is made of its outcome can be made of
 * each of its ends instead, so `left(9, 9) > 0` is a recursion with two outcomes, and needs no
 * table. */
#ifndef DICE_MODEL_TAIL_CALLS_H
#define DICE_MODEL_TAIL_CALLS_H

#include "model/model.h"

/* Such a call, for arithmetic on a call and constants; otherwise the node itself. */
const struct node *dice_move_to_ends(struct model *model, const struct node *node);

/* Whether each call that can lead back to the definition is the whole result of its body. */
bool dice_makes_only_tail_calls(const struct definition *definition);

#endif
