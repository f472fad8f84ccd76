/* The powers of a roll are the sums of chance * outcome^k over the throws that it keeps, so the one
 * for k = 0 is the chance of that. Each function works only up to the `order` that it is given. */
#ifndef DICE_SUMS_RAW_MOMENTS_H
#define DICE_SUMS_RAW_MOMENTS_H

#include "distribution/dist.h"

enum { HIGHEST_ORDER = 4 };

struct raw_moments {
    mpq_t of[HIGHEST_ORDER + 1];
};

/* All 0, as for a roll that keeps nothing. */
void dice_moments_init(struct raw_moments *powers);
void dice_moments_clear(struct raw_moments *powers);

/* sum += a b n. */
void dice_add_product(mpq_t sum, const mpq_t a, const mpq_t b, long n);

long dice_small_binomial(unsigned n, unsigned k);

/* The sums of weight * (outcome - centre)^k, for k up to the order, for dice_integers_free(). */
mpz_t *dice_power_sums(const struct dist *dist, int64_t centre, unsigned order);

/* Of a dist with nothing discarded. */
void dice_moments_of_dist(struct raw_moments *powers, unsigned order, const struct dist *dist);

/* Where nothing is discarded: the mean for order 1, and otherwise a central moment. */
void dice_central_moment(mpq_t moment, const struct raw_moments *powers, unsigned order);

/* Of a + b, into `a`. */
void dice_moments_add(struct raw_moments *a, const struct raw_moments *b, unsigned order);

void dice_moments_negate(struct raw_moments *powers);

/* Of a sum of `count` copies of a die that discards nothing. It changes `die`. */
void dice_moments_repeat(struct raw_moments *sum, const struct raw_moments *count,
                         struct raw_moments *die, unsigned order);

#endif
