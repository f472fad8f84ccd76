/* A node read as a linear combination of independent dice, which needs no table until someone asks
 * for one: 3d6+2, 1000000d6/4, 315672d6cs>=5. */
#ifndef DICE_EVAL_TERMS_H
#define DICE_EVAL_TERMS_H

#include "eval/evaluator.h"
#include "roll/roll.h"

/* `scale` times the sum of `count` copies of a die. */
struct summand {
    struct pmf *die;         /* of integers; NULL for a fair die with the faces 1..sides */
    const struct node *part; /* among LISTED_TERMS, what the coin stands for; or NULL */
    uint64_t sides;
    uint64_t count;
    mpq_t scale; /* positive for a fair die, and never 0 */
};

struct terms {
    struct summand *each;
    size_t count;
    mpq_t offset;
};

/* What becomes of a part that is no fair die, and cannot be taken apart. */
enum term_kinds {
    FAIR_TERMS,   /* it makes the node unsuited, so nothing is computed */
    LISTED_TERMS, /* it is only listed, and a coin stands in for it */
    ANY_TERMS     /* it is evaluated */
};

/* The terms of a node; for a comparison, those of its left side less its right. `terms` needs
 * dice_terms_free() whatever the result. */
enum attempt dice_terms_of(struct terms *terms, const struct node *node, enum term_kinds kinds,
                           struct evaluator *evaluator);

/* The same for the first `done` operands of a sum: as many as are fair dice. */
enum attempt dice_leading_terms(struct terms *terms, size_t *done, const struct node *sum,
                                struct evaluator *evaluator);
void dice_terms_free(struct terms *terms, struct evaluator *evaluator);

/* Whether the node may be a sum of many dice, or of large ones, by its shape alone. */
bool dice_may_be_long(const struct node *node);

/* The least number of rows of their table, and the size of its total. */
double dice_terms_rows(const struct terms *terms);
double dice_terms_bits(const struct terms *terms);

/* ---- term_rolls.c ---- */

/* The roll of the node that has these terms. It is unsuited if their sums, counted in their common
 * unit, do not fit in 64 bits. */
enum attempt dice_roll_of_terms(dice_roll **roll, const struct terms *terms,
                                const struct node *node, enum need need,
                                struct evaluator *evaluator);

/* False if dice_roll_of_terms() is sure to be unsuited. For LISTED_TERMS. */
bool dice_terms_may_fit(const struct terms *terms);

/* The method for a chain that adds fair dice. */
bool dice_has_fair_terms(const struct node *node, const struct evaluator *evaluator);
enum attempt dice_evaluate_fair(struct pmf **pmf, const struct node *chain,
                                struct evaluator *evaluator);

#endif
