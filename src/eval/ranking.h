/* The method for names that are only compared with each other: a branch for each of their weak
 * orders, of which three have 13, in place of one for each choice of values. */
#ifndef DICE_EVAL_RANKING_H
#define DICE_EVAL_RANKING_H

#include "eval/evaluator.h"

bool dice_may_rank_names(const struct node *node, const struct evaluator *evaluator);
enum attempt dice_branch_on_ranks(struct pmf **pmf, const struct node *let,
                                  struct evaluator *evaluator);

/* As that method, but hands the orders to `visit`, and fails if that does. */
enum attempt dice_rank_let(const struct node *let, rows_fn *visit, void *data,
                           struct evaluator *evaluator);

#endif
