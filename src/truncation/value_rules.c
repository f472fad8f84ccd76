/* How a coupling passes through arithmetic. */
#include "base/integer.h"
#include "truncation/coupling.h"

/* Far more than the error of log2() and exp2() on the bits of a norm. */
#define BITS_MARGIN 1e-6

/* What an inequality gives to the term that matters less. */
#define LEAST_SHARE 0.0625

#define MOST_DENOMINATOR (UINT64_C(1) << 40)

static bool is_bounded(struct norm norm) {
    return norm.degree == 0 && norm.pole == 0;
}

static bool has_slope(struct norm norm) {
    return is_bounded(norm) || norm.slope > 0;
}

static struct norm unless_past_pole(struct norm norm) {
    return norm.pole <= 1 ? norm : NO_NORM;
}

bool dice_norm_implies(struct norm a, struct norm b) {
    return a.bits <= b.bits && a.degree <= b.degree && a.pole <= b.pole &&
           (b.slope == 0 || (has_slope(a) && a.slope <= b.slope));
}

/* By Minkowski's inequality. */
struct norm dice_norm_sum(struct norm a, struct norm b) {
    const double most = fmax(a.bits, b.bits);
    const double least = fmin(a.bits, b.bits);
    return (struct norm){
        isinf(most) || isinf(least) ? most : most + log2(1 + exp2(least - most)) + BITS_MARGIN,
        fmax(a.degree, b.degree), fmax(a.pole, b.pole),
        has_slope(a) && has_slope(b) ? (a.slope + b.slope) * (1 + BITS_MARGIN) : 0};
}

/* By Hoelder's inequality, unless one is bounded. It takes each norm at p over its share. */
struct norm dice_norm_product(struct norm a, struct norm b) {
    if (a.bits == -INFINITY || b.bits == -INFINITY)
        return ZERO_NORM;
    if (is_bounded(b) && !is_bounded(a))
        return dice_norm_product(b, a);
    if (is_bounded(a))
        return (struct norm){a.bits + b.bits, b.degree, b.pole,
                             b.slope > 0 ? b.slope * exp2(fmax(a.bits, -500) + BITS_MARGIN) : 0};
    const double poles = a.pole + b.pole;
    const double share = poles > 0 ? fmin(fmax(a.pole / poles, LEAST_SHARE), 1 - LEAST_SHARE) : 0.5;
    return unless_past_pole((struct norm){
        a.bits + b.bits - a.degree * log2(share) - b.degree * log2(1 - share) + BITS_MARGIN,
        a.degree + b.degree,
        .pole = fmax(a.pole / share, b.pole / (1 - share)) * (1 + BITS_MARGIN)});
}

struct norm dice_norm_up_to(double most) {
    return most > 0 ? (struct norm){.bits = log2(most) + BITS_MARGIN} : ZERO_NORM;
}

/* Of |X|^k for any k from 0 to `most`. */
static struct norm norm_power(struct norm base, double most) {
    if (most <= 0)
        return UNIT_NORM;
    if (isinf(most))
        return NO_NORM;
    const struct norm power = {most * (base.bits + base.degree * log2(ceil(most)) + BITS_MARGIN),
                               most * base.degree, .pole = base.pole * ceil(most)};
    return unless_past_pole(dice_norm_sum(power, UNIT_NORM));
}

/* Of exp(rate |X|), where X has the offset A and the slope s. By convexity, for any share t,
 * E[|X|^k] <= t (A / t)^k + (1 - t) (s / (1 - t))^k k!. So the series of E[exp(p rate |X|)] is
 * below exp(p rate A / t) + 1 / t, as long as p rate s <= (1 - t)^2. */
static struct norm norm_of_exponential(double rate, struct norm exponent) {
    if (!(exponent.slope > 0) || !isfinite(rate))
        return NO_NORM;
    rate = (rate + BITS_MARGIN) * (1 + BITS_MARGIN);
    const double t = fmin(LEAST_SHARE, fmax(1 - rate * exponent.slope, 0x1p-10) / 8);
    const struct norm near = {.bits = rate * exp2(exponent.bits) / t / log(2),
                              .pole = rate * exponent.slope / ((1 - t) * (1 - t))};
    return unless_past_pole(dice_norm_sum(near, dice_norm_up_to(1 / t)));
}

static struct norm norm_within(struct range range, struct norm norm) {
    return range_is_finite(range) ? dice_norm_up_to(range_of_magnitudes(range).high) : norm;
}

static struct range whole_numbers_in(struct range range) {
    return (struct range){ceil(range.low), floor(range.high)};
}

struct coupling dice_coupling_tightened(struct coupling coupling) {
    if (coupling.denominator == 1) {
        coupling.range = whole_numbers_in(coupling.range);
        coupling.mismatch = whole_numbers_in(coupling.mismatch);
    }
    coupling.mismatch = range_within(coupling.mismatch, coupling.range);
    if (range_is_point(coupling.mismatch))
        coupling.mismatch = EMPTY_RANGE;
    if (isfinite(coupling.range.low))
        coupling.unbounded[0] = 0;
    if (isfinite(coupling.range.high))
        coupling.unbounded[1] = 0;
    coupling.norm = norm_within(coupling.range, coupling.norm);
    coupling.count_norm = norm_within(coupling.count, coupling.count_norm);
    coupling.others = fmin(coupling.others, coupling.count.high);
    if (range_is_empty(coupling.mismatch))
        coupling.mismatch_size = 0;
    if (range_is_empty(coupling.extra))
        coupling.common = INFINITY;
    return coupling;
}

struct coupling dice_coupling_within(struct range range, uint64_t denominator) {
    return dice_coupling_tightened((struct coupling){.range = range,
                                                     .norm = NO_NORM,
                                                     .reciprocal = NO_NORM,
                                                     .denominator = denominator,
                                                     .mismatch = EMPTY_RANGE,
                                                     .count = {1, 1},
                                                     .extra = EMPTY_RANGE,
                                                     .only_repeats = true,
                                                     .others = 1,
                                                     .endless = EMPTY_RANGE,
                                                     .truncations = ZERO_NORM});
}

struct coupling dice_coupling_loosened(struct coupling coupling) {
    coupling.mismatch = coupling.range;
    coupling.mismatch_size = 0;
    return dice_coupling_tightened(coupling);
}

struct coupling dice_coupling_unproven(struct coupling coupling) {
    coupling.unbounded[0] = coupling.unbounded[1] = 0;
    coupling.endless = EMPTY_RANGE;
    return coupling;
}

struct coupling dice_coupling_after(struct coupling coupling, const struct coupling *other) {
    coupling.conditions_differ |= other->conditions_differ;
    coupling.truncations = dice_norm_sum(coupling.truncations, other->truncations);
    return coupling;
}

double dice_mismatch_size(const struct coupling *coupling) {
    return range_is_empty(coupling->mismatch)
               ? INFINITY
               : fmax(coupling->mismatch_size, range_of_magnitudes(coupling->mismatch).low);
}

static uint64_t denominator_product(uint64_t a, uint64_t b) {
    return b > 0 && a <= MOST_DENOMINATOR / b ? a * b : 0;
}

static uint64_t common_denominator(uint64_t a, uint64_t b) {
    return a > 0 && b > 0 ? denominator_product(a, b / gcd_u64(a, b)) : 0;
}

static struct norm norm_of_either(struct norm a, struct norm b, bool independent) {
    return independent
               ? (struct norm){fmax(a.bits, b.bits), fmax(a.degree, b.degree), fmax(a.pole, b.pole),
                               has_slope(a) && has_slope(b) ? fmax(a.slope, b.slope) : 0}
               : dice_norm_sum(a, b);
}

struct coupling dice_coupling_either(const struct coupling *a, const struct coupling *b,
                                     bool independent) {
    return dice_coupling_tightened((struct coupling){
        .range = range_hull(a->range, b->range),
        .norm = norm_of_either(a->norm, b->norm, independent),
        .reciprocal = norm_of_either(a->reciprocal, b->reciprocal, independent),
        .denominator = common_denominator(a->denominator, b->denominator),
        .mismatch = range_hull(a->mismatch, b->mismatch),
        .mismatch_size = fmin(dice_mismatch_size(a), dice_mismatch_size(b)),
        .count = range_hull(a->count, b->count),
        .count_norm = norm_of_either(a->count_norm, b->count_norm, independent),
        .extra = range_hull(a->extra, b->extra),
        .common = fmin(a->common, b->common),
        .only_repeats = (range_is_empty(a->extra) || a->only_repeats) &&
                        (range_is_empty(b->extra) || b->only_repeats),
        .others = fmax(a->others, b->others),
        .unbounded = {fmax(a->unbounded[0], b->unbounded[0]),
                      fmax(a->unbounded[1], b->unbounded[1])},
        .endless = range_is_empty(a->endless) ? b->endless : a->endless,
        .conditions_differ = a->conditions_differ || b->conditions_differ,
        .truncations = norm_of_either(a->truncations, b->truncations, independent)});
}

struct coupling dice_coupling_negated(struct coupling coupling) {
    const double below = coupling.unbounded[0];
    coupling.unbounded[0] = coupling.unbounded[1];
    coupling.unbounded[1] = below;
    coupling.range = range_negated(coupling.range);
    coupling.mismatch = range_negated(coupling.mismatch);
    coupling.extra = range_negated(coupling.extra);
    return coupling;
}

struct coupling dice_coupling_absolute(struct coupling coupling) {
    coupling.unbounded[1] = fmax(coupling.unbounded[0], coupling.unbounded[1]);
    coupling.range = range_of_magnitudes(coupling.range);
    if (!range_is_empty(coupling.mismatch))
        coupling.mismatch = range_of_magnitudes(coupling.mismatch);
    return dice_coupling_tightened(coupling);
}

struct coupling dice_coupling_truth(const struct coupling *value) {
    const struct coupling zero = dice_coupling_within(point_range(0), 1);
    return dice_coupling_apply(value, OP_UNEQUAL, &zero, true);
}

/* The positive values in a range, which are at least the reciprocal of the denominator. */
static struct range positive_part(struct range range, uint64_t denominator) {
    const double least =
        denominator > 0
            ? dice_range_apply(point_range(1), OP_RATIO, point_range((double)denominator)).low
            : 0;
    return range.high > 0 ? range_within(range, (struct range){least, INFINITY}) : EMPTY_RANGE;
}

/* a op b, for the values of b that are not 0. */
static struct range by_nonzero(struct range a, enum operation op, struct range b,
                               uint64_t denominator) {
    const struct range negative = range_negated(positive_part(range_negated(b), denominator));
    return range_hull(dice_range_apply(a, op, positive_part(b, denominator)),
                      dice_range_apply(a, op, negative));
}

static uint64_t denominator_of(const struct coupling *a, enum operation op,
                               const struct coupling *b) {
    const double divisor = fabs(b->range.low) * (double)b->denominator;
    switch (op) {
    case OP_MULTIPLY:
        return denominator_product(a->denominator, b->denominator);
    case OP_RATIO:
        return range_is_point(b->range) && divisor < MOST_DENOMINATOR
                   ? denominator_product(a->denominator, (uint64_t)divisor)
                   : 0;
    case OP_POWER:
        return a->denominator == 1 && b->range.low >= 0;
    default:
        return is_comparison(op) || (is_division(op) && op != OP_MODULO)
                   ? 1
                   : common_denominator(a->denominator, b->denominator);
    }
}

/* The range of a op b, for values within `x` and `y`. */
static struct range range_of(struct range x, enum operation op, struct range y,
                             const struct coupling *b, uint64_t denominator) {
    const struct range range =
        is_division(op) ? by_nonzero(x, op, y, b->denominator) : dice_range_apply(x, op, y);
    /* A whole remainder is at least 1 from its divisor. */
    return op == OP_MODULO && denominator == 1 && !range_is_empty(range)
               ? (struct range){fmin(0, range.low + 1), fmax(0, range.high - 1)}
               : range;
}

struct norm dice_norm_of_reciprocal(const struct coupling *value) {
    const struct range range =
        by_nonzero(point_range(1), OP_RATIO, value->range, value->denominator);
    return range_is_empty(range) ? ZERO_NORM : norm_within(range, value->reciprocal);
}

static struct norm norm_of(const struct coupling *a, enum operation op, const struct coupling *b) {
    if (op == OP_MULTIPLY)
        return dice_norm_product(a->norm, b->norm);
    if (op == OP_POWER && b->range.low >= 0 && isfinite(b->range.high))
        return norm_power(a->norm, b->range.high);
    if (op == OP_POWER) {
        const struct range base = range_of_magnitudes(a->range);
        const double rate =
            fmax(b->range.high > 0 ? log(base.high) : 0, b->range.low < 0 ? -log(base.low) : 0);
        return norm_of_exponential(fmax(rate, 0), b->norm);
    }
    if (op == OP_MODULO)
        return b->norm;
    if (!is_division(op))
        return dice_norm_sum(a->norm, b->norm);
    return dice_norm_sum(dice_norm_product(a->norm, dice_norm_of_reciprocal(b)), UNIT_NORM);
}

static struct range unless_point(struct range range) {
    return range_is_point(range) ? EMPTY_RANGE : range;
}

/* Where the results lie if the operands differ in `a` alone, for an operation that commutes. They
 * agree if `b` is a factor of 0, or lies beyond both values of `a` in a minimum or a maximum. */
static struct range mismatch_from(const struct coupling *a, enum operation op,
                                  const struct coupling *b) {
    if (op == OP_MULTIPLY)
        return by_nonzero(a->mismatch, op, b->range, b->denominator);
    if (op == OP_MIN)
        return b->range.high <= a->mismatch.low
                   ? EMPTY_RANGE
                   : range_within(a->mismatch, (struct range){-INFINITY, b->range.high});
    return b->range.low >= a->mismatch.high
               ? EMPTY_RANGE
               : range_within(a->mismatch, (struct range){b->range.low, INFINITY});
}

/* The first operand alone may differ, or the second, or both. */
static struct range mismatch_of(const struct coupling *a, enum operation op,
                                const struct coupling *b, uint64_t denominator) {
    const bool absorbs = op == OP_MULTIPLY || op == OP_MIN || op == OP_MAX;
    const struct range first =
        absorbs ? mismatch_from(a, op, b) : range_of(a->mismatch, op, b->range, b, denominator);
    const struct range second =
        absorbs ? mismatch_from(b, op, a) : range_of(a->range, op, b->mismatch, b, denominator);
    const struct range both = range_of(a->mismatch, op, b->mismatch, b, denominator);
    return range_hull(range_hull(unless_point(first), unless_point(second)), unless_point(both));
}

/* Whether `a` makes the result unbounded on a side, for an operation that commutes. */
static bool stays_unbounded(int side, const struct coupling *a, enum operation op,
                            const struct coupling *b, bool independent) {
    const bool same = a->unbounded[side] > 0;
    const bool opposite = a->unbounded[!side] > 0;
    const bool rises = b->range.low > 0 || (independent && b->unbounded[1] > 0);
    const bool falls = b->range.high < 0 || (independent && b->unbounded[0] > 0);
    switch (op) {
    case OP_ADD:
        return same && (independent || isfinite(side ? b->range.low : b->range.high));
    case OP_MULTIPLY:
        return (same && rises) || (opposite && falls);
    case OP_MIN:
    case OP_MAX:
        return same && (side == (op == OP_MAX) || (independent && b->unbounded[side] > 0));
    default:
        return false;
    }
}

static bool has_no_bound(int side, const struct coupling *a, enum operation op,
                         const struct coupling *b, bool independent) {
    if (op == OP_POWER)
        return side == 1 && ((a->unbounded[1] > 0 && b->range.low > 0) ||
                             (b->unbounded[1] > 0 && a->range.low > 1));
    if (op == OP_MODULO)
        return independent && side == 1 && a->unbounded[1] > 0 && b->unbounded[1] > 0;
    if (!is_division(op))
        return stays_unbounded(side, a, op, b, independent) ||
               stays_unbounded(side, b, op, a, independent);
    return (independent || range_is_finite(b->range)) &&
           stays_unbounded(side, a, OP_MULTIPLY, b, independent);
}

struct coupling dice_coupling_apply(const struct coupling *a, enum operation op,
                                    const struct coupling *b, bool independent) {
    if (op == OP_SUBTRACT) {
        const struct coupling minus = dice_coupling_negated(*b);
        return dice_coupling_apply(a, OP_ADD, &minus, independent);
    }
    if (op == OP_AND || op == OP_OR) {
        const struct coupling x = dice_coupling_truth(a);
        const struct coupling y = dice_coupling_truth(b);
        return dice_coupling_apply(&x, op == OP_AND ? OP_MIN : OP_MAX, &y, independent);
    }
    const uint64_t denominator = denominator_of(a, op, b);
    const struct range range = range_of(a->range, op, b->range, b, denominator);
    struct coupling result =
        dice_coupling_within(range_is_empty(range) ? ANY_RANGE : range, denominator);
    result.norm = norm_of(a, op, b);
    if (denominator == 0 && (op == OP_RATIO || op == OP_MULTIPLY))
        result.reciprocal = dice_norm_product(
            dice_norm_of_reciprocal(a), op == OP_RATIO ? b->norm : dice_norm_of_reciprocal(b));
    result.mismatch = mismatch_of(a, op, b, denominator);
    for (int side = 0; side < 2; side++)
        result.unbounded[side] = has_no_bound(side, a, op, b, independent);
    return dice_coupling_tightened(dice_coupling_after(dice_coupling_after(result, a), b));
}
