/* Finds what is asked of random throws, so that src/pool can answer it without visiting them. */
#ifndef DICE_FOLD_FOLD_H
#define DICE_FOLD_FOLD_H

#include "eval/evaluator.h"

/* The method for a NODE_LET of a random throw, a reading or a form of one, or a NODE_CHAIN that
 * compares such a reading with a fixed value. It is unsuited where each throw has to be visited, or
 * is better visited. */
bool dice_may_fold(const struct node *node, const struct evaluator *evaluator);
enum attempt dice_fold(struct pmf **pmf, const struct node *node, struct evaluator *evaluator);

/* As dice_fold() for a let, but hands the outcomes of its folds to `visit`, which must not evaluate
 * the same let again. It fails if `visit` does. */
enum attempt dice_fold_let(const struct node *let, rows_fn *visit, void *data,
                           struct evaluator *evaluator);

/* The exact mean of a total, a count or an nth() with no table, by linearity over the faces.
 * With `mean` NULL it only finds whether it is suited. */
enum attempt dice_mean_by_faces(mpq_t mean, const struct node *reading,
                                struct evaluator *evaluator);

#endif
