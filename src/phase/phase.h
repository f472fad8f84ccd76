/* Exact answers for unbounded rolls. A phase-type roll is the sum of the rewards along a finite
 * Markov chain, so its generating function is rational. Exploding dice and waits are such rolls,
 * and so is whatever sums, keeps, comparisons and remainders make of them. See
 * docs/mathematics/unbounded.md.
 *
 * Every function is unsuited where it finds no exact form. */
#ifndef DICE_PHASE_PHASE_H
#define DICE_PHASE_PHASE_H

#include "eval/moments.h"
#include "truncation/coupling.h"

struct phase_type;

/* For a plain node whose slots are filled. The result is NULL unless it is done. */
enum attempt dice_phase_type_of(struct phase_type **roll, const struct node *node,
                                struct evaluator *evaluator);

/* Accepts NULL. */
void dice_phase_type_free(struct phase_type *roll, struct evaluator *evaluator);

/* The true rows within a window, and at most one more on each side for all that lies there. Both
 * that row and the outcomes that it stands for are within that side's mismatch. An endless window
 * needs a roll that ends. It may round to the work's bits. */
enum attempt dice_phase_type_rows(struct pmf **pmf, struct range mismatches[2],
                                  const struct phase_type *roll, struct range window,
                                  struct evaluator *evaluator);

/* Whether the node has a long sum of exploding dice, and whether it has a product of unbounded
 * rolls, that the next function takes apart. */
bool dice_has_long_sum(const struct node *node, const struct evaluator *evaluator);
bool dice_has_product(const struct node *node, const struct evaluator *evaluator);

/* Whether a truncated node has far more outcomes than a table shows, which the next function leaves
 * out. */
bool dice_gains_by_window(const struct node *node, const struct evaluator *evaluator);

/* The rows of a sum or a product of whole numbers, with all outcomes beyond a size moved to the
 * next whole number. Unless they are wanted `untruncated`, they are those of the evaluator's
 * truncation. */
enum attempt dice_rows_up_to(struct pmf **pmf, const struct node *node, double size,
                             bool untruncated, struct evaluator *evaluator);

/* The method for such a node that is compared with a constant. */
bool dice_compares_window(const struct node *node, const struct evaluator *evaluator);
enum attempt dice_compare_in_window(struct pmf **pmf, const struct node *node,
                                    struct evaluator *evaluator);

/* So many of the least outcomes. If it is `truncated`, the last stands for those above it too. */
enum attempt dice_phase_type_least_rows(struct pmf **pmf, bool *truncated,
                                        const struct phase_type *roll, uint64_t count,
                                        struct evaluator *evaluator);

/* For a roll with infinitely many outcomes: those within the evaluator's reach, rescaled. It notes
 * the chance of the rest as a tail. NULL on failure. */
struct pmf *dice_phase_type_truncated(struct coupling *coupling, const struct phase_type *roll,
                                      struct evaluator *evaluator);

/* The whole table of a node that has finitely many outcomes. */
enum attempt dice_phase_type_table(struct pmf **pmf, const struct node *node,
                                   struct evaluator *evaluator);

/* They have the true ends. */
enum attempt dice_phase_type_moments(struct moments *moments, const struct phase_type *roll,
                                     unsigned order, struct evaluator *evaluator);

/* Those of a node that may also multiply such rolls, or raise numbers to their power. If it is
 * unsuited, `infinite` is an order at which the node is proven to have no moment, or else 0. */
enum attempt dice_moments_by_chains(struct moments *moments, unsigned *infinite,
                                    const struct node *node, unsigned order,
                                    struct evaluator *evaluator);

/* Whether the conditions of a node can hold. */
enum attempt dice_is_possible(bool *possible, const struct node *node, struct evaluator *evaluator);

#endif
