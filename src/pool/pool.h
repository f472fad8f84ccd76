/* Keeping some of a pool of dice by rank, without visiting the throws. */
#ifndef DICE_POOL_POOL_H
#define DICE_POOL_POOL_H

#include "distribution/sum.h"

/* Dice of one sort. If `again` is not NULL, each of its faces adds another die to the pool, and
 * `die` holds only the other faces. Either may then be empty. */
struct pool_member {
    struct dist *die, *again;
    uint64_t count;
    uint64_t depth; /* of its explosions */
    bool must_stop; /* see dice_explosion_counts() */
};

struct keep {
    bool drops, highest;
    uint64_t count;
};

struct pool {
    const struct pool_member *members;
    size_t member_count;
    const struct keep *keeps; /* in the order that they act */
    size_t keep_count;
    const int64_t *scores; /* by face, what it adds if it is kept; NULL for the face itself */
    int64_t ceiling;       /* if above 0, any sum beyond it may be lowered to it */
    uint64_t total_bits;   /* if above 0, rounded weights may be rounded up to a total this long */
};

/* The sum of the scores of the dice that the keeps leave. It is unsuited if a sum may come near to
 * 64 bits. */
enum attempt dice_pool_sum(struct dist **sum, const struct pool *pool, struct work *work);

/* How many of so many dice the keeps leave. */
uint64_t dice_pool_kept(const struct pool *pool, uint64_t dice);

#endif
