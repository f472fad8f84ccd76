/* Gaussian elimination in doubles, for a matrix whose entries lie near its diagonal. That
 * dominates, so there is no pivoting. */
#ifndef DICE_MARKOV_BAND_H
#define DICE_MARKOV_BAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct linear;

/* {0} has no factors. */
struct band {
    size_t count;     /* 0 until it is factored */
    size_t width;     /* on each side of the diagonal */
    uint32_t *places; /* of the unknowns */
    double *factors;  /* row after row, and then room for a solution */
};

void dice_band_free(struct band *band);

/* Orders the unknowns, and factors the matrix unless its band is then wider than this. */
bool dice_band_factor(struct band *band, const struct linear *linear, size_t widest);

/* Replaces b by x. */
void dice_band_solve(double *values, const struct band *band);

#endif
