/* Sparse linear equations, modulo a prime that fits a word or in doubles: factored once, and solved
 * many times. */
#ifndef DICE_MARKOV_FACTORS_H
#define DICE_MARKOV_FACTORS_H

#include "markov/chain.h"

/* GMP's functions of one word take an unsigned long. */
#if ULONG_MAX > UINT32_MAX && defined(__SIZEOF_INT128__)
enum { RESIDUE_BITS = 64 };
typedef uint64_t residue;
__extension__ typedef unsigned __int128 wide_residue;
#else
enum { RESIDUE_BITS = 32 };
typedef uint32_t residue;
typedef uint64_t wide_residue;
#endif

/* Each prime has this many bits. */
enum { PRIME_BITS = RESIDUE_BITS - 1 };

/* Equation i is diagonal[i] x[i] = b[i] + the sum of weight x[column] over its terms. */
struct equations {
    size_t count;
    mpz_srcptr *diagonal;
    struct equation_term {
        size_t row, column;
        mpz_srcptr weight;
    } * terms;
    size_t term_count;
    /* Otherwise the weights are positive, and add up to no more than the diagonal in each row, or
     * else in each column. */
    bool general;
};

union scalar {
    residue modular;
    double real;
};

struct multiple {
    size_t index;
    union scalar factor;
};

struct factors {
    residue prime, inverse; /* prime * inverse is 1 in a word; both are 0 for doubles */
    struct pivot {
        size_t index;
        union scalar reciprocal;
        size_t lower_end, upper_end; /* its multiples: of the rows below, then of its own row */
    } * pivots;
    size_t count;
    struct multiple *multiples;
    size_t multiple_count;
};

/* Chooses the prime. No principal minor of the equations may be 0. The factors are to be freed
 * whether or not it fails. */
bool dice_factors_init(struct factors *factors, const struct equations *equations,
                       struct work *work);
void dice_factors_free(struct factors *factors);

/* The same in doubles. Unsuited if that would take more than so many products. */
struct linear;
enum attempt dice_factors_in_doubles(struct factors *factors, const struct linear *linear,
                                     double most_products, struct work *work);

/* Both replace b by x. */
void dice_factors_solve(residue *values, const struct factors *factors);
void dice_factors_solve_doubles(double *values, const struct factors *factors);

#endif
