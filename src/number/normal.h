/* The normal approximation with continuity correction, right to every digit shown. */
#ifndef DICE_NUMBER_NORMAL_H
#define DICE_NUMBER_NORMAL_H

#include "base/cost.h"

struct normal {
    mpq_t mean, variance; /* the variance is positive */
};

/* A range of sums, which may be open at either end. */
struct event {
    int64_t low, high;
    bool has_low, has_high;
};

static inline int64_t event_low(struct event event) {
    return event.has_low ? event.low : INT64_MIN;
}

static inline int64_t event_high(struct event event) {
    return event.has_high ? event.high : INT64_MAX;
}

/* The event that a row stands for. */
static inline struct event event_of_row(int64_t sum, dice_view view) {
    return (struct event){sum, sum, view != DICE_AT_MOST, view != DICE_AT_LEAST};
}

/* Whether the density at this sum is within the widest exponent range that MPFR has. */
bool dice_normal_reaches(const struct normal *normal, int64_t sum);

double dice_normal_seconds(struct precision precision);

/* Appends the mass between low - 1/2 and high + 1/2, both within reach and low <= high. */
void dice_normal_put(struct text *out, const struct normal *normal, struct event event,
                     struct precision precision);

#endif
