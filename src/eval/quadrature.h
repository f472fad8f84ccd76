/* The mean of a polynomial of degree n in a roll depends only on the roll's moments up to n. So
 * any n + 1 numbers in a row can stand for all its outcomes, with weights that may be negative. */
#ifndef DICE_EVAL_QUADRATURE_H
#define DICE_EVAL_QUADRATURE_H

#include "eval/evaluator.h"

struct quadrature {
    unsigned degree;
    /* The moments of dice are polynomials in their sides and their number, but only where those are
     * valid. Then the roll must be whole, and the numbers start at its least outcome. */
    bool from_least;
};

/* Such an n for the moments of a let's body up to this order, or 0 if there is no small one. The
 * highest order has none, since the ends of the outcomes are wanted with it. */
struct quadrature dice_quadrature_of(const struct node *let, unsigned order,
                                     const struct evaluator *evaluator);

/* The raw moments 0..degree of a table of whole numbers. */
bool dice_power_means(mpq_t *moments, unsigned degree, const struct dist *dist, struct work *work);

/* Turns the raw moments 0..degree into the weights of the numbers from `first` on. */
void dice_quadrature_weights(mpq_t *moments, unsigned degree, int64_t first);

#endif
