/* The least rows of a sum of exploding dice. */
#ifndef DICE_PHASE_SUMS_H
#define DICE_PHASE_SUMS_H

#include "eval/evaluator.h"

enum { MOST_WINDOW = 1 << 30 };

/* The number of dice if the node is their sum, and otherwise 0. */
int64_t dice_exploding_dice_in(const struct node *node, const struct evaluator *evaluator);

/* Whether they are so many that the recurrence is quicker than their chain. */
bool dice_is_long_sum(const struct node *node, const struct evaluator *evaluator);

/* For the NODE_COPIES of such a sum: its exact rows up to a size, and one for the rest. If
 * it `yields`, it is unsuited where the rounded rows of their chain are quicker. */
enum attempt dice_rows_of_long_sum(struct dist **rows, const struct node *copies, int64_t size,
                                   bool yields, struct evaluator *evaluator);

#endif
