/* The remainder of the sum or the product of many dice, as in `product(300d6) % 10`. Only the
 * remainders are kept on the way, so the whole needs no table. */
#ifndef DICE_EVAL_REMAINDER_H
#define DICE_EVAL_REMAINDER_H

#include "eval/evaluator.h"

bool dice_is_remainder_of_copies(const struct node *node, const struct evaluator *evaluator);
enum attempt dice_evaluate_remainder(struct pmf **pmf, const struct node *chain,
                                     struct evaluator *evaluator);

#endif
