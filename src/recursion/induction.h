/* Moments by backward induction. Where no call comes back to itself, its moments follow from those
 * of the calls that it makes, though it multiply them or roll that many dice. */
#ifndef DICE_RECURSION_INDUCTION_H
#define DICE_RECURSION_INDUCTION_H

#include "eval/moments.h"

/* Whether the node's form suits that, and a graph of states would need the tables of calls. */
bool dice_needs_induction(const struct node *node, unsigned order, struct evaluator *evaluator);

/* For such a node. The rules serve the parts that are not recursive. Unsuited if there is a cycle.
 */
enum attempt dice_moments_by_induction(struct moments *moments, const struct node *node,
                                       const struct moment_rules *rules,
                                       struct evaluator *evaluator);

/* Whether even its mean needs the tables of its own calls, as for max(f(n - 1), f(n - 1)). */
bool dice_reads_own_table(const struct definition *definition, const struct evaluator *evaluator);

#endif
