/* A long sum that is only compared with constants needs no table. It needs one chance for each
 * interval between them, and the sum's own roll finds those as it would for --sum. */
#ifndef DICE_EVAL_INTERVALS_H
#define DICE_EVAL_INTERVALS_H

#include "eval/evaluator.h"

/* The method for `A > B`, `abs(A) > 9` and `let a = A in a > 5 and a < 9`. */
bool dice_may_compare_long_sum(const struct node *node, const struct evaluator *evaluator);
enum attempt dice_evaluate_by_intervals(struct pmf **pmf, const struct node *node,
                                        struct evaluator *evaluator);

/* Whether the method will suit the node, with these bits for rounding. It makes no table. */
enum attempt dice_intervals_suit(const struct node *node, uint64_t bits,
                                 struct evaluator *evaluator);

#endif
