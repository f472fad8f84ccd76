/* The ways for m dice to show a face of weight w or later faces of weight L, with at most d of them
 * later:
 *
 *     W(d) = (w + L)^d,    W(m + 1) = (w + L) W(m) - C(m, d) L^(d+1) w^(m-d).
 */
#ifndef DICE_POOL_KEPT_TAIL_H
#define DICE_POOL_KEPT_TAIL_H

#include "distribution/vector.h"
#include "pool/tuning.h"

struct binomial_tail {
    uint64_t d, m;
    mpz_t ways, excess, w, both;
};

/* It starts at m = d. */
void dice_tail_init(struct binomial_tail *tail, const mpz_t w, const mpz_t later, uint64_t d);
void dice_tail_next(struct binomial_tail *tail);
void dice_tail_clear(struct binomial_tail *tail);

static inline double tail_seconds(double steps, double bits, double die_bits) {
    return 2 * dice_number_cost(bits).seconds +
           steps * (addmul_seconds(bits, die_bits) + WAYS_PASSES * pass_seconds(bits));
}

/* Sets W(d + 1) up to W(d + count), rounded if the slice allows it and that is quicker. Returns the
 * seconds, as the second function does alone. */
double dice_set_tails(struct slice to, size_t count, const mpz_t w, const mpz_t later, uint64_t d);
double dice_tails_seconds(struct number_system arithmetic, double count, double d, double die_bits);

#endif
