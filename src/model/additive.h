/* What a body reads of a named throw is additive if it is the sum of what it reads of each die.
 * Then the throw needs no name, and a sum of independent dice takes its place. */
#ifndef DICE_MODEL_ADDITIVE_H
#define DICE_MODEL_ADDITIVE_H

#include "model/edit.h"

/* Whether it is several copies of a die, a pool of copies, a draw, or a sum of copies of tuples. */
bool dice_has_dice_to_sum(const struct node *value);

/* For the throw `value` in the slot. Rolling a die for each that passes a test is additive too. */
bool dice_is_additive(const struct node *node, size_t slot, const struct node *value);

/* Whether the terms of a sum that use the slot are worth making one sum over its dice. A rolled
 * count n is so many dice that show 1, so `(n)d8 + 3*n` is `n#(d8 + 3)`. */
bool dice_may_sum_terms(const struct node *sum, size_t slot, const struct node *value);

/* `count#each`, added up. */
const struct node *dice_total_of_copies(struct model *model, const struct node *count,
                                        const struct node *each, const char *at);

/* `binomial(n, p)` is `n#binomial(1, p)`, where n may be rolled. */
const struct node *dice_as_trials(struct model *model, const struct node *binomial);

/* `let r = 9d6 in X` is `9#(let r = 1d6 in X)`, for an additive X. */
const struct node *dice_sum_over_dice(struct model *model, size_t slot, const struct node *dice,
                                      const struct node *body);

/* The throw's only() and each(), over other dice. */
const struct node *dice_filters_over(struct model *model, const struct node *throw,
                                     const struct node *dice);

/* `(999d6)d8` is `999#((1d6)d8)`, which has all the methods of a long sum. The node itself unless
 * it adds up a die for each of such a count, the dice that pass a test, or a pool of other throws
 * than copies. */
const struct node *dice_regroup_copies(struct model *model, const struct node *node);

#endif
