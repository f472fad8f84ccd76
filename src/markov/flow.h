/* Probability mass on its way forward through a chain.
 *
 * Masses are integers over one denominator, so that adding them needs no greatest common divisor.
 * The denominator grows by just what a division lacks, and each mass catches up when it is next
 * used. If rounding is allowed, a long denominator stops growing. From then on a mass has an
 * exponent of its own, so each division moves it by a tiny share of itself. */
#ifndef DICE_MARKOV_FLOW_H
#define DICE_MARKOV_FLOW_H

#include "markov/classify.h"

enum { EXPONENT_BITS = 64 };

struct mass {
    mpz_t value;
    size_t age;       /* how many of the denominator's factors it has */
    int64_t exponent; /* it is also divided by 2^(EXPONENT_BITS exponent) */
};

struct flow {
    const struct partition *partition;
    struct work *work;

    mpz_t denominator;
    mpz_t *factors; /* of the denominator */
    size_t age;

    uint64_t precision; /* that a rounded mass keeps; 0 if none may be rounded */
    bool rounds;
    double roundings; /* so far */

    struct visit_equations **equations; /* by component, once they have been needed */
    mpz_t scratch, rest, parts;
};

/* With `bits` above 0, masses may be rounded to about so many. */
void dice_flow_init(struct flow *flow, const struct partition *partition, uint64_t bits,
                    struct work *work);
void dice_flow_free(struct flow *flow);

/* Each mass is within a factor of exp(this) of the true one. */
double dice_flow_error(const struct flow *flow);

/* The length of a typical mass. */
static inline double flow_bits(const struct flow *flow) {
    return flow->rounds ? (double)flow->precision + 2 * EXPONENT_BITS : bits_of(flow->denominator);
}

/* For a multiple of about this size. */
static inline double add_mass_seconds(const struct flow *flow, const mpz_t multiple) {
    const double bits = flow_bits(flow);
    return addmul_seconds(bits, fmin(bits_of(multiple), flow->rounds ? 4 * bits : INFINITY));
}

void dice_catch_up(struct flow *flow, struct mass *mass);

/* The mass's numerator over the present denominator. */
static inline mpz_ptr current(struct flow *flow, struct mass *mass) {
    if (mass->age != flow->age)
        dice_catch_up(flow, mass);
    return mass->value;
}

/* Returns the numerator of `from`, with the exponent that `to` then has too. */
mpz_srcptr dice_align_masses(struct flow *flow, struct mass *to, const struct mass *from);

/* As add_mass(), with only the leading bits of the multiple and of the result. */
void dice_add_long_multiple(struct flow *flow, struct mass *to, const struct mass *from,
                            const mpz_t multiple);

/* Adds a multiple of a mass that is current. */
static inline void add_mass(struct flow *flow, struct mass *to, const struct mass *from,
                            const mpz_t multiple) {
    mpz_ptr sum = current(flow, to);
    if (flow->rounds && (uint64_t)mpz_size(multiple) * GMP_NUMB_BITS > 2 * flow->precision) {
        dice_add_long_multiple(flow, to, from, multiple);
        return;
    }
    if (mpz_sgn(sum) == 0)
        to->exponent = from->exponent;
    mpz_addmul(sum,
               to->exponent == from->exponent ? from->value : dice_align_masses(flow, to, from),
               multiple);
}

/* Moves all of one mass into another. */
void dice_move_mass(struct flow *flow, struct mass *to, struct mass *from);

/* Makes a sum of masses an integer of the usual length. It may have had the exponent of its least
 * term. */
void dice_finish_mass(struct flow *flow, struct mass *mass);

/* Multiplies the denominator. */
void dice_extend_denominator(struct flow *flow, const mpz_t factor);

/* Brings many masses up to date, at one product each, and gives them one exponent. */
void dice_settle_masses(struct flow *flow, struct mass *masses, size_t count);

struct mass *dice_masses_new(size_t count);
void dice_masses_free(struct mass *masses, size_t count);

/* For a state that is a component alone: the weight of the steps that do not stay. */
mpz_srcptr dice_weight_of_leaving(struct flow *flow, size_t state);

/* `masses` has what enters each member of a component that can be left. Each becomes what passes
 * along a step from the member, over all its visits, for each unit of weight. Unless `all` are
 * wanted, a member with no way out may be given 0 instead. */
bool dice_sum_visits(struct flow *flow, struct mass *masses, size_t component, bool all);

#endif
