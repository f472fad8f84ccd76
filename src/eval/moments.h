/* Exact moments with no table of the whole. Those of a sum, a product, a mixture, a draw or a
 * random number of copies follow from those of the parts. */
#ifndef DICE_EVAL_MOMENTS_H
#define DICE_EVAL_MOMENTS_H

#include "eval/moment_arithmetic.h"

struct moment_rules {
    unsigned order; /* the highest that is wanted */

    /* These two are needed only for nodes that is_open(). The first is tried on each that is no
     * sum, product or copies. The second gives the node's pmf if that is its true one. */
    enum attempt (*unbounded)(struct moments *moments, const struct node *node,
                              const struct moment_rules *rules, struct evaluator *evaluator);
    enum attempt (*exact_pmf)(struct pmf **pmf, const struct node *node,
                              const struct moment_rules *rules, struct evaluator *evaluator);
    bool truncates; /* a truncated node will do for the true one */
    void *data;     /* for those two */
};

/* Unsuited if an outcome is no number, or the moments have no exact form. */
enum attempt dice_moments_of(struct moments *moments, const struct node *node,
                             const struct moment_rules *rules, struct evaluator *evaluator);

/* Whether dice_moments_of() takes the node apart, rather than reading its table. */
bool dice_has_moment_rule(const struct node *node, const struct evaluator *evaluator);

#endif
