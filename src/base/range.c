#include "base/range.h"

#include <float.h>

#include "base/integer.h"

/* Far more than the relative error of any pow(). */
#define POWER_MARGIN 1e-9

/* Below this, fma() may not give a product's exact residual. */
#define TINY 1e-280

static double down(double x) {
    return nextafter(x, -INFINITY);
}

static double up(double x) {
    return nextafter(x, INFINITY);
}

/* The range of a result, given the sign of the true value less the rounded one. */
static struct range around(double rounded, double residual) {
    if (isinf(rounded) || fabs(rounded) < TINY)
        return (struct range){down(rounded), up(rounded)};
    return (struct range){residual < 0 ? down(rounded) : rounded,
                          residual > 0 ? up(rounded) : rounded};
}

struct range dice_range_of_integer(int64_t number) {
    const double x = (double)number;
    return magnitude(number) >> DBL_MANT_DIG == 0 ? point_range(x) : (struct range){down(x), up(x)};
}

struct range dice_range_of_number(const mpq_t number) {
    enum { MOST_EXPONENT = 900 };
    const double length = bits_of(mpq_numref(number));
    const double exponent = length - bits_of(mpq_denref(number));
    if (fabs(exponent) > MOST_EXPONENT) {
        const struct range far = exponent > 0 ? (struct range){ldexp(1, MOST_EXPONENT), INFINITY}
                                              : (struct range){0, ldexp(1, -MOST_EXPONENT)};
        return mpq_sgn(number) > 0 ? far : range_negated(far);
    }
    const double x = mpq_get_d(number);
    return length <= DBL_MANT_DIG && mpz_popcount(mpq_denref(number)) == 1
               ? point_range(x)
               : (struct range){down(x), up(x)};
}

/* Knuth's TwoSum gives the residual. */
static struct range sum_of(double a, double b) {
    const double sum = a + b;
    if (isinf(a) || isinf(b) || sum == 0)
        return point_range(sum);
    const double part = sum - a;
    return around(sum, (a - (sum - part)) + (b - part));
}

static struct range product_of(double a, double b) {
    if (a == 0 || b == 0)
        return point_range(0);
    return around(a * b, fma(a, b, -(a * b)));
}

/* For b >= 0. */
static struct range quotient_of(double a, double b) {
    if (a == 0 || isinf(b))
        return point_range(0);
    const double quotient = a / b;
    return fabs(a) < TINY ? (struct range){down(quotient), up(quotient)}
                          : around(quotient, fma(-quotient, b, a));
}

/* For a >= 0. */
static struct range power_of(double a, double b) {
    if (a == 1 || b == 0)
        return point_range(1);
    const double power = pow(a, b);
    return (struct range){power < TINY ? 0 : fmin(power, DBL_MAX) * (1 - POWER_MARGIN),
                          fmax(power, TINY) * (1 + POWER_MARGIN)};
}

/* For a function that is monotone in each argument. */
static struct range at_corners(struct range (*function)(double, double), struct range a,
                               struct range b) {
    return range_hull(range_hull(function(a.low, b.low), function(a.low, b.high)),
                      range_hull(function(a.high, b.low), function(a.high, b.high)));
}

static struct range ratio(struct range a, struct range b) {
    if (b.low < 0)
        return b.high > 0 ? ANY_RANGE : ratio(range_negated(a), range_negated(b));
    return at_corners(quotient_of, a, range_of_magnitudes(b));
}

static struct range rounded_ratio(struct range a, enum operation op, struct range b) {
    struct range exact = ratio(a, b);
    if (op == OP_DIVIDE_NEAREST)
        exact = dice_range_apply(exact, OP_ADD, point_range(0.5));
    return op == OP_DIVIDE_UP ? (struct range){ceil(exact.low), ceil(exact.high)}
                              : (struct range){floor(exact.low), floor(exact.high)};
}

static struct range power(struct range a, struct range b) {
    const struct range sizes = at_corners(power_of, range_of_magnitudes(a), b);
    const bool even = range_is_point(b) && fmod(b.low, 2) == 0;
    return a.low >= 0 || even ? sizes : (struct range){-sizes.high, sizes.high};
}

static struct range comparison(struct range a, enum operation op, struct range b) {
    const bool can[3] = {a.low<b.high, ranges_meet(a, b), a.high> b.low};
    struct range truths = EMPTY_RANGE;
    for (int order = -1; order <= 1; order++)
        if (can[order + 1])
            truths = range_hull(truths, point_range(dice_compares(order, op, 0)));
    return truths;
}

struct range dice_range_apply(struct range a, enum operation op, struct range b) {
    if (range_is_empty(a) || range_is_empty(b))
        return EMPTY_RANGE;
    switch (op) {
    case OP_ADD:
        return (struct range){sum_of(a.low, b.low).low, sum_of(a.high, b.high).high};
    case OP_SUBTRACT:
        return dice_range_apply(a, OP_ADD, range_negated(b));
    case OP_MULTIPLY:
        return at_corners(product_of, a, b);
    case OP_RATIO:
        return ratio(a, b);
    case OP_DIVIDE:
    case OP_DIVIDE_UP:
    case OP_DIVIDE_NEAREST:
        return rounded_ratio(a, op, b);
    case OP_MODULO:
        return range_hull(b, point_range(0));
    case OP_POWER:
        return power(a, b);
    case OP_MIN:
        return (struct range){fmin(a.low, b.low), fmin(a.high, b.high)};
    case OP_MAX:
        return (struct range){fmax(a.low, b.low), fmax(a.high, b.high)};
    default:
        return comparison(a, op, b);
    }
}
