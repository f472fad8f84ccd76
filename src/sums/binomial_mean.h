/* The exact mean of g(K), where K of n dice show a marked face. Most such g follow a line but for a
 * few K at one end, and only those need their chances. */
#ifndef DICE_SUMS_BINOMIAL_MEAN_H
#define DICE_SUMS_BINOMIAL_MEAN_H

#include "distribution/work.h"

struct count_function {
    int64_t (*of)(int64_t count, const void *data);
    const void *data;
    int64_t dice;

    /* Set by dice_find_line(): how many counts are off the line, from 0 up or from `dice` down. */
    int64_t exceptions;
    bool from_top;
};

void dice_find_line(struct count_function *g);

/* The sum of g(K) over all the throws of dice with `ways` each, of which `marked` are, and at least
 * one. `throws` is their number. It fails only if the budget does. */
bool dice_binomial_sum(mpz_t sum, const struct count_function *g, const mpz_t marked,
                       const mpz_t ways, const mpz_t throws, struct work *work);

#endif
