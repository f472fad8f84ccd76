/* The algorithms behind dice_pool_sum(). */
#ifndef DICE_POOL_KEPT_KEPT_H
#define DICE_POOL_KEPT_KEPT_H

#include "distribution/tally.h"
#include "pool/kept/tail.h"
#include "pool/pool.h"

/* One way that a pool can be made up, with the ranks that it keeps. */
struct composition {
    uint64_t *counts; /* of each kind */
    uint64_t below, kept, above;
    mpz_t weight;
};

/* A pool as kinds of dice. One that explodes is two kinds, and has many compositions. Every kept
 * sum lies within 2^62 of 0. */
struct kept_plan {
    const struct pool *pool;
    const struct dist **kinds;
    size_t kind_count;
    struct composition *compositions;
    size_t composition_count;
};

static inline int64_t score_of(const struct pool *pool, int64_t face) {
    return pool->scores ? pool->scores[face] : face;
}

/* Seconds to find the ways of one move, in exact numbers of up to this size. */
static inline double ways_seconds(double bits) {
    return WAYS_PASSES * pass_seconds(bits / 2);
}

/* ---- fair.c: the sum of the `keep` highest of `count` fair dice whose faces count from 0, for
 * 0 < keep <= count. ---- */

struct dist *dice_keep_fair(uint64_t sides, uint64_t count, uint64_t keep, struct work *work);
struct cost dice_keep_fair_cost(uint64_t sides, uint64_t count, uint64_t keep);

/* ---- ends.c: the kept sum of like dice with two or more faces, quick if few are dropped. ---- */

struct dist *dice_drop_ends(const struct dist *die, const struct composition *composition,
                            struct work *work);
struct cost dice_drop_ends_cost(const struct dist *die, const struct composition *composition);

/* ---- rank.c: the same where one is kept. ---- */

struct dist *dice_keep_one(const struct dist *die, const struct composition *composition,
                           uint64_t total_bits, struct work *work);
struct cost dice_keep_one_cost(const struct dist *die, const struct composition *composition,
                               uint64_t total_bits, const struct work *work);

/* ---- sweep.c: the kept sum of any pool. ---- */

struct kept_route {
    bool downwards;
    bool sparse; /* each sum is a state of its own */
};

struct dist *dice_kept_sweep(const struct kept_plan *plan, struct kept_route route,
                             struct work *work);
struct cost dice_kept_sweep_cost(const struct kept_plan *plan, struct kept_route route,
                                 const struct work *work);

/* ---- threshold.c: the end of a sweep, once all its dice are alike and none is to be skipped. ----
 */

/* The sums so far of the throws with `dice` left, of which the first `keep` count. */
struct kept_state {
    uint64_t dice, keep;
    int64_t low; /* the sum of the first weight */
    struct slice weights;
    size_t length;
};

/* A face still to come. */
struct kept_face {
    int64_t score;
    mpz_srcptr weight;
};

/* Adds the kept sums to `sums`, whose first is that of `low`. It reorders the states. A ceiling
 * needs one state, and scores that fall. */
bool dice_keep_by_thresholds(struct vector *sums, int64_t low, struct kept_state *states,
                             size_t state_count, const struct kept_face *faces, size_t face_count,
                             int64_t ceiling, struct work *work);

/* The sum of the highest of some like dice, whose faces are not negative, with a ceiling above the
 * least sum. */
struct dist *dice_keep_up_to(const struct dist *die, const struct composition *composition,
                             int64_t ceiling, struct work *work);

#endif
