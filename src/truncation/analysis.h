/* Finds the coupling of a node at the evaluator's truncation. It computes no table but those of
 * single dice and of what a recursive call depends on, so it is quick at any depth. */
#ifndef DICE_TRUNCATION_ANALYSIS_H
#define DICE_TRUNCATION_ANALYSIS_H

#include "eval/evaluator.h"
#include "truncation/coupling.h"

/* An operand that may leave its domain in a part of the true roll that the truncated one lacks. */
struct hazard {
    const struct node *operand;
    const char *at, *message;
    struct range forbidden;
    bool guarded; /* by a condition on the same names, which may well rule it out */
    bool faint;   /* only the width of a range speaks for it */
};

struct hazards {
    struct hazard *each;
    size_t count;
};

/* For a node whose slots are filled. `hazards` may be NULL; the caller frees `each`. */
bool dice_analyse(struct coupling *coupling, struct hazards *hazards, const struct node *node,
                  struct evaluator *evaluator);

/* Any range, for a value that is no number. */
struct range dice_range_of_value(struct value value, const struct store *store);

/* At least the magnitude of a number; and of a tuple, its length and the size of each part. */
double dice_size_of_value(struct value value, const struct store *store);

/* Whether a longer explosion or wait never lowers the node's value. */
bool dice_only_rises(const struct node *node, const struct evaluator *evaluator);

/* ---- For recursion. ---- */

/* Whether the node has a call of a definition on this cycle. */
bool dice_takes_step(const struct node *node, size_t cycle);

/* Unsuited if the node's pmf may not be its true one. If a deeper truncation would make it so, this
 * fails and sets `too_shallow`. */
enum attempt dice_is_exact(const struct node *node, struct evaluator *evaluator);

/* The same for the steps that the body of a let takes, once its value has been evaluated. A call
 * that leads back to the definition at hand is such a step. */
enum attempt dice_let_is_exact(const struct node *let, size_t cycle, struct evaluator *evaluator);

/* Whether the node's pmf is sure to follow from those of its parts that need no slot, whatever the
 * slots hold. One that is solved as a whole is truncated in another way. */
bool dice_is_truncated_by_parts(const struct node *node, const struct evaluator *evaluator);

/* Records that the node, with the present slots, was solved as a whole and gave this pmf. If `tail`
 * is not NULL, the last row stands for all the outcomes from there up, whose norm that is. */
void dice_record_chain(const struct node *node, const struct pmf *pmf, const struct norm *tail,
                       struct evaluator *evaluator);

/* Adds to such a record that the chain's steps may be truncated, with the norm of their number. */
void dice_record_steps(const struct node *node, struct norm steps, struct evaluator *evaluator);

/* Multiplies the outcomes that have been recorded for the node by a number. */
void dice_record_multiple(const struct node *node, struct value factor,
                          struct evaluator *evaluator);

/* Records the coupling of a node that the evaluator has solved from the parts of `rolled`: itself,
 * or the alternative that it chooses. */
bool dice_record_parts(const struct node *node, const struct node *rolled,
                       struct evaluator *evaluator);

void dice_records_free(struct evaluator *evaluator);

#endif
