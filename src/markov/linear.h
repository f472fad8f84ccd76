/* Sparse linear equations in doubles. A solution is only a guess, which the caller has to prove. */
#ifndef DICE_MARKOV_LINEAR_H
#define DICE_MARKOV_LINEAR_H

#include "distribution/work.h"
#include "markov/factors.h"

/* So many equations are solved as a dense matrix. */
enum { FEW_EQUATIONS = 12 };

/* Equation i is diagonal x[i] = b[i] + the sum of value x[column] over its entries. It is best if
 * most columns are below i. {0} has no equations. */
struct linear {
    size_t count, entry_count;
    struct linear_row {
        double diagonal;
        size_t end; /* of its entries */
    } * rows;
    struct linear_entry {
        double value;
        uint32_t column;
    } * entries;

    bool factored;
    double factors[FEW_EQUATIONS][FEW_EQUATIONS];
    struct factors sparse; /* of more equations, if `factored` */
    bool fills;            /* those have proved too many */

    /* Equations with one unknown for each aggregate of these; NULL until they are needed. */
    struct linear *coarser;
    uint32_t *aggregates;
    double *vectors;
    double sweeps; /* the work since the last restart */
};

/* Makes room for so many equations and entries. */
void dice_linear_reserve(struct linear *linear, size_t count, size_t entry_count);
void dice_linear_free(struct linear *linear);

/* Leaves no equations. */
void dice_linear_clear(struct linear *linear);

static inline void linear_begin_row(struct linear *linear, double diagonal) {
    linear->rows[linear->count++] = (struct linear_row){diagonal, linear->entry_count};
}

static inline void linear_add(struct linear *linear, uint32_t column, double value) {
    struct linear_row *row = &linear->rows[linear->count - 1];
    if (column == linear->count - 1)
        row->diagonal -= value;
    else
        linear->entries[linear->entry_count++] = (struct linear_entry){value, column};
    row->end = linear->entry_count;
}

/* Replaces b by x. It stops once no residual is above `reduction` times the largest b, or they no
 * longer fall. It fails only if the budget does. */
bool dice_linear_solve(double *values, struct linear *linear, double reduction, struct work *work);

#endif
