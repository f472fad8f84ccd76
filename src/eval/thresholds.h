/* Where a body's value can change as a name runs through the numbers, if it only compares multiples
 * of that name with what is known already. */
#ifndef DICE_EVAL_THRESHOLDS_H
#define DICE_EVAL_THRESHOLDS_H

#include "eval/evaluator.h"

enum { MOST_THRESHOLDS = 32 };

struct thresholds {
    mpq_t each[MOST_THRESHOLDS]; /* in any order, and perhaps repeated */
    size_t count;
};

void dice_thresholds_free(struct thresholds *thresholds);

/* Adds those of the let's name. Unsuited if the body does anything else with it. */
enum attempt dice_thresholds_of_let(struct thresholds *thresholds, const struct node *let,
                                    struct evaluator *evaluator);

/* Adds those of x in `abs(x) > bound`, for any comparison and a fixed bound. */
enum attempt dice_thresholds_of_size(struct thresholds *thresholds, const struct node *bound,
                                     struct evaluator *evaluator);

#endif
