/* The highest and the lowest of some dice or cards. The ways for all to lie between two faces are a
 * power or a binomial coefficient, and their differences count the throws that reach both. */
#ifndef DICE_POOL_EXTREMES_H
#define DICE_POOL_EXTREMES_H

#include "pool/query.h"

/* Unsuited unless each fold reads one of those, of a fixed number of one sort. */
enum attempt dice_read_extremes(struct joint *joint, const struct fold_query *query,
                                struct work *work);

#endif
