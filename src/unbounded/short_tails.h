/* A sum of unbounded dice, or of some of them, is truncated as a whole. */
#ifndef DICE_UNBOUNDED_SHORT_TAILS_H
#define DICE_UNBOUNDED_SHORT_TAILS_H

#include "eval/evaluator.h"

/* The evaluator's method. */
bool dice_is_short_tailed_sum(const struct node *node, const struct evaluator *evaluator);
enum attempt dice_truncate_sum(struct pmf **pmf, const struct node *node,
                               struct evaluator *evaluator);

/* Whether a node only joins numbers and such sums of few faces, so that its table is quick. */
bool dice_joins_short_tailed_sums(const struct node *node, const struct evaluator *evaluator);

#endif
