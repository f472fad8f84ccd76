/* The one iterator behind every table. It yields each row in the form that is cheapest to print. */
#ifndef DICE_ROLL_ROWS_H
#define DICE_ROLL_ROWS_H

#include "roll/query.h"

/* Where the rows come from. */
enum row_source {
    ROWS_HELD,
    ROWS_STREAMED,  /* a fair sum's engine, from its least sum */
    ROWS_TABULATED, /* a lazy roll's whole table, made when the rows start */
    ROWS_LAZY,      /* a lazy roll's own iterator */
    ROWS_ASKED      /* a question for each */
};

struct row_plan {
    const dice_roll *roll;
    dice_view view;
    dice_method method;
    enum row_source source;
    enum row_form form;     /* where bounds were wanted, any row may still be binary */
    mpfr_prec_t bits;       /* of the bounds, or EXACTLY */
    double negligible_bits; /* see struct row */
    int64_t low, high;      /* the window, within the roll's range; empty if low > high */
    double rows;            /* at most how many there are */
    bool serial;            /* the rows must be taken and printed on the calling thread */
    struct cost cost;
};

/* Plans the rows in the wanted form, or in ROW_BINARY where that does not apply or pay.
 * Fails if the context's method does not apply to the roll. */
bool dice_rows_plan(struct row_plan *plan, const dice_roll *roll, dice_view view,
                    enum row_form wanted, mpfr_prec_t bits, dice_context *context);

/* The same for the sums in a window, which for an unbounded roll must have a high end. Cumulative
 * views still count the sums outside it. */
bool dice_rows_plan_window(struct row_plan *plan, const dice_roll *roll, struct event window,
                           dice_view view, enum row_form wanted, mpfr_prec_t bits,
                           dice_context *context);

/* The binary rows of a held roll or a fair sum, one after another up to `high`. */
bool dice_rows_plan_walk(struct row_plan *plan, const dice_roll *roll, int64_t high,
                         dice_context *context);

/* Whether counts of this size are slower than bounds, and too long to be often on a boundary. */
static inline bool bounds_pay(double count_bits, mpfr_prec_t bits) {
    return bits != EXACTLY && count_bits > 16 * (double)bits;
}

/* What a question about the middle row of the window takes, in this view. */
struct cost dice_row_question_cost(const struct row_plan *plan, dice_view view);

/* A cheaper way to ask, for a refusal. */
const char *dice_rows_advice(const struct row_plan *plan);

/* Does beforehand whatever part of a lazy roll's rows might be refused. */
bool dice_rows_prepare(const struct row_plan *plan, dice_context *context);

/* The caller has afforded the plan's cost. The iterator keeps the context. */
bool dice_rows_start(dice_rows **rows, const struct row_plan *plan, dice_context *context);

/* From now on the rows cannot be cancelled. */
void dice_rows_detach(dice_rows *rows);

/* The next possible sum in the window; false after the last. */
bool dice_rows_peek(int64_t *sum, const dice_rows *rows);

/* The row for `sum`: the next possible sum, or an impossible one since the last that was taken. A
 * binary row may point to the iterator's total. On failure the error is in the iterator's context,
 * and there are no more rows. */
bool dice_rows_take(struct row *row, int64_t sum, dice_rows *rows);

/* The same for an impossible outcome, which may have no sum. `event` is what its row stands for. */
bool dice_rows_take_impossible(struct row *row, struct event event, dice_rows *rows);

/* The next sum and its count, for a binary plan of a roll with a total; false after the last. */
bool dice_rows_count(int64_t *sum, mpz_t ways, dice_rows *rows);

const dice_roll *dice_rows_roll(const dice_rows *rows);

#endif
