/* A roll is a sum of fair dice, described in a few numbers and streamed on demand; a distribution
 * held in memory; or a lazy one, whose methods answer each question. */
#ifndef DICE_ROLL_ROLL_H
#define DICE_ROLL_ROLL_H

#include "distribution/dist.h"
#include "fair/fair.h"

enum { DEFAULT_SIDES = 6 };

/* The advice when a job is refused for the size of its counts. */
#define STATS_ARE_CHEAPER "--stats needs no counts"

/* The most that will be asked of a roll. Each serves those after it, and the later ones may allow
 * a cheaper method. */
enum need {
    NEED_COUNTS,    /* ways out of a total */
    NEED_FRACTIONS, /* exact probabilities */
    NEED_DECIMALS,  /* correctly rounded probabilities, and quantiles */
    NEED_MOMENTS,   /* the ends, the mean and the higher moments, exact where they can be */
    NEED_VARIANCE,  /* and the mean */
    NEED_MEAN
};

/* The roll owns everything it points to. */
struct dice_roll {
    char *text;  /* as it was understood, without the label */
    char *label; /* or NULL */
    char *notes; /* lines, each ended by a newline; or NULL */
    /* The chance that its conditions hold: exactly, or else as a decimal. Both may be NULL. */
    mpq_ptr conditions;
    char *rough_conditions;
    int64_t min, max;     /* of the sums */
    bool unbounded_above; /* there is no greatest sum, and `max` is INT64_MAX */
    bool unbounded_below; /* there is no least sum, and `min` is INT64_MIN */
    bool inexact_ends;    /* the sums are within those ends, but may not reach them */
    uint64_t spacing;     /* at least 1; every sum is `min` plus a multiple of it */
    /* What the sums stand for; see outcomes.h. Either may be NULL. */
    struct outcome_scale *scale;
    struct outcome_list *list;
    struct dist *held;         /* or NULL */
    struct lazy *lazy;         /* or NULL; see lazy.h */
    struct fair_sum fair;      /* if it is neither */
    struct deferred *deferred; /* if not NULL, only `text` is set; see deferred.h */
    bool is_event; /* its outcome says whether the roll of that text lies in the range asked for */
    bool prefers_bounds; /* for tests: bounds, even where counts would be cheaper */
};

/* Rolls with no text yet. Both take over the memory they are given, which came from dice_alloc().
 * The caller has checked that the fair sum's maximum fits in 64 bits. */
dice_roll *dice_roll_of_fair_sum(struct fair_sum fair, int64_t min);
dice_roll *dice_roll_of_dist(struct dist *held);

/* Records the chance that the conditions hold; NULL is 1. */
void dice_roll_set_conditions(dice_roll *roll, mpq_srcptr chance);
void dice_roll_set_rough_conditions(dice_roll *roll, const char *decimal);

/* The label, if there is one, and otherwise the text. */
const char *dice_roll_name(const dice_roll *roll);

/* Fails unless its chances are counts out of one total, however large that is. */
bool dice_check_total(const dice_roll *roll, dice_context *context);

/* Fails if the context's method does not apply to the roll. */
bool dice_check_method(const dice_roll *roll, dice_context *context);

/* Fails if the outcomes are not numbers. */
bool dice_check_numbers(const dice_roll *roll, dice_context *context);

/* The least or the greatest sum. Fails if there is none, or it is not known. */
bool dice_roll_end(int64_t *end, const dice_roll *roll, bool greatest, dice_context *context);

/* At most how many sums are possible, and log2 of the total. */
double dice_roll_rows(const dice_roll *roll);
double dice_roll_bits(const dice_roll *roll);

/* A number with the same primes as the total, or 0 if none is known. `roll` may be NULL. */
uint64_t dice_base_of_total(const dice_roll *roll);

/* The memory that the roll holds. */
double dice_roll_bytes(const dice_roll *roll);

/* A place on the roll's lattice, counted from its least sum and rounded down; and back. */
static inline uint64_t steps_to(const dice_roll *roll, int64_t sum) {
    return distance(roll->min, sum) / roll->spacing;
}

static inline int64_t sum_after(const dice_roll *roll, uint64_t steps) {
    return offset_by(roll->min, steps * roll->spacing);
}

static inline bool roll_is_unbounded(const dice_roll *roll) {
    return roll->unbounded_above || roll->unbounded_below;
}

static inline bool roll_is_fair(const dice_roll *roll) {
    return !roll->held && !roll->lazy;
}

/* The dice of a roll that has exactly one group, or else NULL. */
static inline const struct dice_group *sole_group(const dice_roll *roll) {
    return roll_is_fair(roll) && roll->fair.count == 1 ? roll->fair.groups : NULL;
}

#endif
