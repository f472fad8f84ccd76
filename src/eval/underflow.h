/* A table's weights are as long as its least chance is small. Where that is costly, they are cut
 * short, and the least chances are overstated; see docs/mathematics/rounding.md. */
#ifndef DICE_EVAL_UNDERFLOW_H
#define DICE_EVAL_UNDERFLOW_H

#include "eval/evaluator.h"

/* Takes over a pmf, which may be NULL, that is rolled at most once in a play. */
struct pmf *dice_underflow(struct pmf *pmf, struct evaluator *evaluator);

/* For a kernel that cuts its own weights, whose total would have so many bits: the bits to leave
 * it, or 0. Its pmf, which may be NULL, then goes through dice_note_cut(). */
uint64_t dice_cut_bits_for(double full_bits, const struct evaluator *evaluator);
struct pmf *dice_note_cut(struct pmf *pmf, double full_bits, struct evaluator *evaluator);

/* As dice_underflow(), for a pmf whose least weight is longer than the work's precision. No chance
 * underflows. */
struct pmf *dice_drop_idle_bits(struct pmf *pmf, struct evaluator *evaluator);

/* A sum or difference that leaves out the rows that have underflowed at the ends. */
bool dice_can_skip_tails(const struct pmf *a, const struct pmf *b,
                         const struct evaluator *evaluator);
struct dist *dice_add_likely_rows(const struct dist *a, enum operation op, const struct dist *b,
                                  struct evaluator *evaluator);

/* The method for a long sum, which finds only the chances that do not underflow. */
bool dice_sum_may_underflow(const struct node *node, const struct evaluator *evaluator);
enum attempt dice_evaluate_likely_sums(struct pmf **pmf, const struct node *node,
                                       struct evaluator *evaluator);

#endif
