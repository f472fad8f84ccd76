/* mean() and variance() of a part of a roll. */
#ifndef DICE_PLAN_NESTED_MEANS_H
#define DICE_PLAN_NESTED_MEANS_H

#include "eval/evaluator.h"

/* The toolkit's moment_of_part(), which solves the node as a roll of its own; and its
 * unbounded_moment(), which remembers the results of that. */
bool dice_moment_of_part(mpq_t number, const struct node *node, unsigned order,
                         struct evaluator *evaluator);
bool dice_unbounded_moment(struct value *value, const struct node *node,
                           struct evaluator *evaluator);

#endif
