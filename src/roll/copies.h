/* A sum of copies as a lazy roll. Its sums are counted in steps of the
 * roll's spacing from its least. */
#ifndef DICE_ROLL_COPIES_H
#define DICE_ROLL_COPIES_H

#include <stdatomic.h>

#include "roll/lazy.h"
#include "roll/rows.h"
#include "sums/count.h"
#include "sums/saddle.h"

struct lazy_copies {
    struct lazy base;
    struct term *terms; /* with dice of their own */
    size_t term_count;
    struct copies *sum;
    struct split *split;               /* or NULL */
    _Atomic(struct support *) support; /* NULL until it is needed */
};

static inline const struct lazy_copies *copies_of(const dice_roll *roll) {
    return (const struct lazy_copies *)roll->lazy;
}

/* Always a lazy roll. The sums fit in 64 bits. With `reduces`, the total is the least
 * common denominator. */
dice_roll *dice_lazy_copies(const struct term *terms, size_t count, int64_t min, bool reduces);

/* The same for a part of a split, which starts at 0 and has this budget for a split of its own. */
dice_roll *dice_lazy_part(const struct term *terms, size_t count, uint64_t budget);

/* A fair sum with at least one die, as a lazy roll. */
dice_roll *dice_roll_twin(const dice_roll *roll);

#endif
