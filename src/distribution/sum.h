/* Sums of independent distributions. */
#ifndef DICE_DISTRIBUTION_SUM_H
#define DICE_DISTRIBUTION_SUM_H

#include "distribution/combine.h"
#include "fair/fair.h"

struct dist *dice_dist_add(const struct dist *a, const struct dist *b, struct work *work);

/* The cost of a sum with this many dense rows, found as one product of integers. */
struct cost dice_packed_cost(double rows, double bits);

/* The least sum of `count` copies. False if any sum leaves 64 bits. */
static inline bool least_sum(int64_t *low, const struct dist *die, uint64_t count) {
    int64_t high = 0;
    return !__builtin_mul_overflow(dist_min(die), count, low) &&
           !__builtin_mul_overflow(dist_max(die), count, &high);
}

/* Refuses a sum of so many copies that no algorithm could even hold. */
bool dice_afford_copies(const struct dist *die, double count, struct work *work);

/* The sum of `count` copies. */
struct dist *dice_dist_power(const struct dist *die, uint64_t count, struct work *work);

/* The sum of a random number of copies, which is never negative. */
struct dist *dice_dist_repeat(const struct dist *die, const struct dist *count, struct work *work);

/* A kernel with a ceiling may move any sum from there up to another such, if no face is negative.
 */
#define NO_CEILING INT64_MAX

/* The same by Horner's rule in dense vectors, for sums within 64 bits. */
struct dist *dice_dist_horner(const struct dist *die, const struct dist *count, int64_t ceiling,
                              struct work *work);
double dice_horner_seconds(const struct dist *die, const struct dist *count,
                           const struct work *work);

/* The table of a fair sum that starts at `min`. */
struct dist *dice_dist_of_fair(const struct fair_sum *fair, int64_t min, struct work *work);

/* A die that is rolled again, up to `depth` times, while it shows a face of `again`; `last` holds
 * its other faces. Either may be empty. */
struct dist *dice_dist_explode(const struct dist *again, const struct dist *last, uint64_t depth,
                               struct work *work);

/* The same, but the last roll that the depth allows is one of `last`, which is not empty. So the
 * die always ends on a face that stops, as one with no limit on its depth does. */
struct dist *dice_dist_explode_and_stop(const struct dist *again, const struct dist *last,
                                        uint64_t depth, struct work *work);

#endif
