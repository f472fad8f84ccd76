/* Interval arithmetic on doubles. Every inexact end is rounded outwards. */
#ifndef DICE_BASE_RANGE_H
#define DICE_BASE_RANGE_H

#include <math.h>

#include "base/operation.h"

/* It includes its finite ends, and is empty if low > high. */
struct range {
    double low, high;
};

#define ANY_RANGE ((struct range){-INFINITY, INFINITY})
#define EMPTY_RANGE ((struct range){INFINITY, -INFINITY})

static inline struct range point_range(double x) {
    return (struct range){x, x};
}

static inline bool range_is_empty(struct range range) {
    return range.low > range.high;
}

static inline bool range_is_point(struct range range) {
    return range.low == range.high;
}

static inline bool range_is_finite(struct range range) {
    return isfinite(range.low) && isfinite(range.high);
}

static inline struct range range_hull(struct range a, struct range b) {
    return (struct range){fmin(a.low, b.low), fmax(a.high, b.high)};
}

static inline struct range range_within(struct range a, struct range b) {
    const struct range both = {fmax(a.low, b.low), fmin(a.high, b.high)};
    return range_is_empty(both) ? EMPTY_RANGE : both;
}

static inline bool ranges_meet(struct range a, struct range b) {
    return !range_is_empty(range_within(a, b));
}

static inline struct range range_negated(struct range range) {
    return (struct range){-range.high, -range.low};
}

static inline struct range range_of_magnitudes(struct range range) {
    return (struct range){fmax(0, fmax(range.low, -range.high)), fmax(range.high, -range.low)};
}

struct range dice_range_of_integer(int64_t number);
struct range dice_range_of_number(const mpq_t number);

/* Holds x op y for all x and y in the ranges, where that is defined. Not for OP_AND and OP_OR. */
struct range dice_range_apply(struct range a, enum operation op, struct range b);

#endif
