/* Arrays of weights in one of three kinds of number, so that a kernel is written once for all.
 * Nothing here subtracts, so each rounding adds to the relative error, and every vector counts the
 * roundings behind it. docs/mathematics/rounding.md has the proof. */
#ifndef DICE_DISTRIBUTION_VECTOR_H
#define DICE_DISTRIBUTION_VECTOR_H

#include "distribution/dist.h"
#include "distribution/pairs.h"

/* Within MPFR's exponents where a long has 32 bits. */
#define MOST_ROUNDED_BITS 0x1p29

/* The error is a double, which could not tell of more. */
enum { MOST_PRECISION = 960 };

/* Whether a kernel that is asked for these bits may round. Otherwise it is exact. */
static inline bool can_round_to(uint64_t bits) {
    return bits > 0 && bits <= MOST_PRECISION;
}

enum number_kind { NUMBERS_EXACT, NUMBERS_PAIRS, NUMBERS_MPFR };

struct number_system {
    enum number_kind kind;
    double bits;                    /* no weight is greater than 2^bits */
    uint64_t precision;             /* in bits; 0 if nothing is ever rounded */
    const struct pair_loops *loops; /* of pairs */
};

static inline struct number_system exact_arithmetic(double bits) {
    return (struct number_system){NUMBERS_EXACT, .bits = bits};
}

/* The quickest kind that the work allows, for weights that are multiplied by such factors, about
 * `products` times for each row of the result. */
struct number_system dice_arithmetic_for_rows(double bits, double factor_bits, double products,
                                              const struct work *work);

static inline struct number_system dice_arithmetic_for(double bits, double factor_bits,
                                                       const struct work *work) {
    return dice_arithmetic_for_rows(bits, factor_bits, USUAL_PRODUCTS, work);
}

/* The same kind, or if that is plain pairs then scaled ones, for weights of any size. */
struct number_system dice_without_bound(struct number_system arithmetic);

/* The same kind for smaller weights. */
static inline struct number_system with_bits(struct number_system arithmetic, double bits) {
    arithmetic.bits = bits;
    return arithmetic;
}

static inline bool is_rounded(struct number_system arithmetic) {
    return arithmetic.precision > 0;
}

/* The costs of one number. */
double dice_number_bytes(struct number_system arithmetic);
double dice_add_seconds(struct number_system arithmetic);
double dice_multiply_seconds(struct number_system arithmetic, double factor_bits);

/* Of a vector that is filled from a dist, or becomes one, with that dist. */
struct cost dice_vector_cost(struct number_system arithmetic, double length);

struct vector {
    struct number_system arithmetic;
    size_t length;
    size_t limbs; /* of each number, unless they are pairs */
    void *numbers;
    double roundings; /* on the longest path to any of its numbers */
};

/* The numbers of a vector from `start` on. Slices that meet in a call are of one kind, and one that
 * is written overlaps no other. */
struct slice {
    struct vector *vector;
    size_t start;
};

static inline struct slice slice_at(struct vector *vector, size_t start) {
    return (struct slice){vector, start};
}

/* All 0. */
struct vector dice_vector_new(struct number_system arithmetic, size_t length);

/* The same in the memory of a vector that is no longer needed, whose pages are at hand. */
void dice_vector_renew(struct vector *vector, struct number_system arithmetic, size_t length);

/* Accepts {0}, and leaves that. */
void dice_vector_free(struct vector *vector);

/* Makes room for at least this many numbers. New ones are 0. */
void dice_vector_reserve(struct vector *vector, size_t length);

/* The weights of a dist, at their slots for a stride above 0, or else row by row. */
struct vector dice_vector_of_dist(struct number_system arithmetic, const struct dist *dist,
                                  uint64_t stride);

/* Frees the vector, and returns the weights of the outcomes low, low + stride and so on, or of
 * `outcomes` if those are given, in any order. Their error goes to the work. The true weights must
 * be whole numbers, or at least 2^precision. */
struct dist *dice_vector_finish(struct vector *vector, const int64_t *outcomes, int64_t low,
                                uint64_t stride, struct work *work);

/* The same for the weights at these places, as those of the outcomes 0, 1, 2 and so on. */
struct dist *dice_vector_pick(struct vector *vector, const size_t *places, size_t count,
                              struct work *work);

void dice_slice_set(struct slice to, const mpz_t value);
void dice_slice_clear(struct slice to, size_t length);

/* Drops the zeros at both ends, and returns the length that is left. */
size_t dice_slice_trim(struct slice *slice, size_t length);

/* to[i] += from[i]. */
void dice_slice_add(struct slice to, struct slice from, size_t length);

/* Adds the others to the first, and spoils them. */
void dice_slice_gather(struct slice slice, size_t length);

/* For each j < count, to[places[j] + i] += from[i] * factors[j]. */
void dice_slice_add_multiples(struct slice to, const size_t *places, struct slice factors,
                              size_t count, struct slice from, size_t length);

/* to[i] += from[i] * factor[0]. */
static inline void slice_add_multiple(struct slice to, struct slice from, size_t length,
                                      struct slice factor) {
    dice_slice_add_multiples(to, &(size_t){0}, factor, 1, from, length);
}

/* to[i] += from[i] * factors[i]. */
void dice_slice_add_products(struct slice to, struct slice from, struct slice factors,
                             size_t length);

/* Sets to[i] = from[i] + ... + from[i - width + 1], for i < length + width - 1. */
void dice_slice_moving_sum(struct slice to, struct slice from, size_t length, size_t width);

/* For each number of that. */
double dice_moving_sum_seconds(struct number_system arithmetic, uint64_t width);

#endif
