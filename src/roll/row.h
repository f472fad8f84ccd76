/* One probability, in the form that was cheapest to find or is cheapest to print. */
#ifndef DICE_ROLL_ROW_H
#define DICE_ROLL_ROW_H

#include "number/radix.h"

enum row_form {
    ROW_BINARY, /* the count, in GMP, over row_total() */
    ROW_RADIX,  /* the count, in the decimal radix, over the roll's total */
    ROW_BOUNDED /* bounds on the probability */
};

/* As a number of bits: bounds will not do. */
enum { EXACTLY = 0 };

struct row {
    enum row_form form;
    mpz_t count;
    mpz_srcptr shared_total; /* the iterator's; if NULL, the row has its own */
    mpz_t total;
    struct radix radix;
    double negligible_bits; /* if the asker sets it, a chance below 2^-bits needs no lower bound */
    bool has_chance;
    struct interval chance;
};

struct row_plan;

/* A row in the plan's form; with a NULL plan, a binary one. */
void dice_row_init(struct row *row, const struct row_plan *plan);
void dice_row_clear(struct row *row);

/* Makes the row binary, with a total of its own, for the caller to set `count` and `total`. */
void dice_row_make_exact(struct row *row);
void dice_row_set_ratio(struct row *row, unsigned long count, unsigned long total);

/* Makes the row bounded, and returns its bounds, of this precision, for the caller to set. */
struct interval *dice_row_make_bounded(struct row *row, mpfr_prec_t bits);

static inline mpz_srcptr row_total(const struct row *row) {
    return row->shared_total ? row->shared_total : row->total;
}

/* These three are not for ROW_RADIX. The logarithm is to base 10, and only roughly right. */
void dice_row_bounds(struct interval *chance, const struct row *row);
bool dice_row_is_zero(const struct row *row);
double dice_row_log(const struct row *row);

#endif
