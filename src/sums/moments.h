/* Moments. Order 1 is the mean, and orders 2 to 4 are central. */
#ifndef DICE_SUMS_MOMENTS_H
#define DICE_SUMS_MOMENTS_H

#include "number/bounds.h"
#include "sums/raw_moments.h"
#include "sums/term.h"

void dice_dist_moment(mpq_t value, const struct dist *dist, unsigned order);
struct cost dice_dist_moment_cost(const struct dist *dist, unsigned order);

/* Bounds from ratios of so many bits, which take no gcd of the weights. */
void dice_enclose_dist_moment(struct bounds *moment, const struct dist *dist, unsigned order,
                              mpfr_prec_t bits);

/* Of a sum of independent terms. */
void dice_terms_moment(mpq_t value, const struct term *terms, size_t count, unsigned order);

#endif
