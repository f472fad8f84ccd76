/* The moments of a draw without replacement, in closed form. */
#ifndef DICE_EVAL_DRAW_MOMENTS_H
#define DICE_EVAL_DRAW_MOMENTS_H

#include "eval/moment_arithmetic.h"

/* For a NODE_HYPERGEOMETRIC. */
enum attempt dice_moments_of_urn(struct moments *moments, const struct node *node, unsigned order,
                                 struct evaluator *evaluator);

/* For a total or a count of a draw from a fixed deck. Unsuited if a card is no number. */
enum attempt dice_moments_of_draw(struct moments *moments, const struct node *reading,
                                  const struct node *draw, unsigned order,
                                  struct evaluator *evaluator);

#endif
