/* The outcomes of a chain that has been classified. */
#ifndef DICE_MARKOV_OUTCOMES_H
#define DICE_MARKOV_OUTCOMES_H

#include "markov/classify.h"

/* Sets sums[k], for each k up to `order`, to the sum of chance * outcome^k over the runs that stop
 * at `exit`: CHAIN_END or CHAIN_DISCARD. So sums[0] is the chance of that. */
bool dice_chain_moments(mpq_t *sums, unsigned order, size_t exit,
                        const struct classification *classes, struct work *work);

/* The same for the outcome less the least one, in a chain with no negative cycle whose runs all
 * end. Each sum is within a factor of exp(error) of the true one, which is about 2^-bits or 0. */
bool dice_chain_rounded_moments(mpq_t *sums, double *error, unsigned order, uint64_t bits,
                                const struct classification *classes, struct work *work);

struct chain_rows {
    struct dist *dist; /* of the runs that end; each of its outcomes is possible */
    mpq_t ended;       /* the chance of those */
    bool truncated;    /* the last outcome stands for all those above it too */
};

/* For a chain with no negative cycle. If it is unbounded, only the `reach` least outcomes are
 * found. If all its runs end, it may round to `bits` above 0, and adds that error to the work's.
 * The caller initialises `ended`, and frees the dist. */
bool dice_chain_rows(struct chain_rows *rows, const struct classification *classes, uint64_t reach,
                     uint64_t bits, struct work *work);

/* About what that takes if it follows so many steps, or INFINITY if it cannot round so quickly. */
double dice_rounded_rows_seconds(double steps, uint64_t bits);

#endif
