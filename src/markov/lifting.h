/* Exact solutions of a component's equations, by Dixon's p-adic lifting. */
#ifndef DICE_MARKOV_LIFTING_H
#define DICE_MARKOV_LIFTING_H

#include "markov/factors.h"

/* Replaces b by the numerators of x, over their least common denominator. Unless `wanted` is
 * NULL, only those are found, and the others become 0. */
bool dice_solve_by_lifting(mpz_t *values, mpz_t denominator, const bool *wanted,
                           const struct equations *equations, const struct factors *factors,
                           struct work *work);

#endif
