/* How a truncated roll relates to the true one, when both are played with the same dice. Every
 * claim is proven, and may be weaker than the truth. See docs/mathematics/unbounded.md. */
#ifndef DICE_TRUNCATION_COUPLING_H
#define DICE_TRUNCATION_COUPLING_H

#include "base/range.h"

/* The p-norm E[|X|^p]^(1/p) is at most 2^bits p^degree, for all p >= 1 with p pole <= 1. The bits
 * are -INFINITY for X = 0, and INFINITY if no bound is known. If `slope` is above 0, it is also at
 * most 2^bits plus that times the p-norm of an exponential variable, which is what a power of X
 * needs. */
struct norm {
    double bits, degree, pole, slope;
};

#define ZERO_NORM ((struct norm){.bits = -INFINITY})
#define UNIT_NORM ((struct norm){0})
#define NO_NORM ((struct norm){.bits = INFINITY})

struct coupling {
    /* Of a plain value, or of each value of a throw, in both rolls. Text and tuples have any range,
     * and the norm of the greatest number in them. */
    struct range range;
    struct norm norm;
    struct norm reciprocal; /* of 1/x for a plain x that is not 0, where the range does not tell */
    uint64_t denominator; /* each value is a whole multiple of its reciprocal; 0 if none is known */
    struct range mismatch; /* where the two values differ, both lie in here */
    double mismatch_size;  /* and if they are tuples, both are at least this large; see
                              dice_size_of_value() */
    /* So many of the true values, or the one of a plain value, are sure to have no lower bound,
     * even all at once; and no upper one. */
    double unbounded[2];

    struct range count; /* of a throw's values */
    struct norm count_norm;
    /* The throws may also differ in their values within `extra`, if both have `common` of those. */
    struct range extra;
    double common;
    bool only_repeats; /* and then only in how often they have a value that both have `common` of */
    double others;     /* the most values that need not be within `extra` */
    struct range endless; /* it is sure to have any number of values in here; or empty */

    bool conditions_differ;  /* a condition may discard one roll and not the other */
    struct norm truncations; /* of the number of truncated dice, waits and chains that are rolled */
};

static inline bool values_agree(const struct coupling *coupling) {
    return range_is_empty(coupling->mismatch) && range_is_empty(coupling->extra);
}

static inline bool rolls_agree(const struct coupling *coupling) {
    return values_agree(coupling) && !coupling->conditions_differ;
}

/* ---- value_rules.c ---- */

struct norm dice_norm_sum(struct norm a, struct norm b);
struct norm dice_norm_product(struct norm a, struct norm b);

/* Whether all that has the first norm has the second. */
bool dice_norm_implies(struct norm a, struct norm b);

/* For any x with 0 <= x <= most. */
struct norm dice_norm_up_to(double most);

/* Of 1/x, where x is not 0. */
struct norm dice_norm_of_reciprocal(const struct coupling *value);

/* Values that agree. */
struct coupling dice_coupling_within(struct range range, uint64_t denominator);

/* Adds what follows from the ranges. */
struct coupling dice_coupling_tightened(struct coupling coupling);

/* The values may differ anywhere in their range. */
struct coupling dice_coupling_loosened(struct coupling coupling);

/* With no claim that a bound is missing, for values that may never come up. */
struct coupling dice_coupling_unproven(struct coupling coupling);

/* Adds the truncations and the conditions of another roll that is made too. */
struct coupling dice_coupling_after(struct coupling coupling, const struct coupling *other);

/* Where the two values differ, both are at least this large. */
double dice_mismatch_size(const struct coupling *coupling);

/* One of two, by a choice that both rolls share. Its norms add unless it is `independent`. It
 * lacks any bound that one of the two does. */
struct coupling dice_coupling_either(const struct coupling *a, const struct coupling *b,
                                     bool independent);

struct coupling dice_coupling_negated(struct coupling coupling);
struct coupling dice_coupling_absolute(struct coupling coupling);

/* 1 where the value is not 0. */
struct coupling dice_coupling_truth(const struct coupling *value);
struct coupling dice_coupling_apply(const struct coupling *a, enum operation op,
                                    const struct coupling *b, bool independent);

/* ---- throw_rules.c ---- */

/* A die and its extra rolls, truncated after at least `depth` of them. `rolls` is the norm of their
 * number. */
struct coupling dice_coupling_exploded(const struct coupling *last, const struct coupling *again,
                                       double depth, struct norm rolls);

/* `die` is one value, or a die with its extra rolls. */
struct coupling dice_coupling_copies(const struct coupling *count, const struct coupling *die);
struct coupling dice_coupling_pooled(const struct coupling *a, const struct coupling *b,
                                     bool independent);

struct coupling dice_coupling_kept(struct coupling throw, bool drops, bool highest, double count);

/* Any part of a throw, which is the same part if the throws are the same. */
struct coupling dice_coupling_subset(struct coupling throw);

/* A part that tells no two repeats of a value from `enough` on apart, and lacks at most `taken`. */
struct coupling dice_coupling_thinned(struct coupling throw, double enough, double taken);
struct coupling dice_coupling_distinct(struct coupling throw);
struct coupling dice_coupling_sets(const struct coupling *throw);

/* The throw with each value replaced by one like `each`, and those within its `extra` by ones in
 * this range. A map that `rolls` may treat equal values differently. */
struct coupling dice_coupling_mapped(const struct coupling *throw, const struct coupling *each,
                                     struct range extra, bool rolls);

/* One of the throw's values. */
struct coupling dice_coupling_member(const struct coupling *throw);
struct coupling dice_coupling_total(const struct coupling *throw);
struct coupling dice_coupling_product(const struct coupling *throw);

#endif
