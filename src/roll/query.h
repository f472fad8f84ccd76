/* Questions that any roll answers, whether it is streamed, held or lazy. Its rows are in rows.h.
 * Events and results are sums (see outcomes.h), except that moments are of the outcomes. */
#ifndef DICE_ROLL_QUERY_H
#define DICE_ROLL_QUERY_H

#include "number/bounds.h"
#include "roll/outcomes.h"
#include "roll/row.h"

/* The chance of an event. With `bits` EXACTLY the row is binary, over the roll's total if it has
 * one; a roll with no exact form fails with DICE_BAD_INPUT. Otherwise it is whichever is cheaper:
 * some exact fraction, or bounds that differ by about 2^-bits of the chance. A chance of 0 or 1 is
 * never left in doubt. */
bool dice_roll_chance(struct row *row, const dice_roll *roll, struct event_set events,
                      mpfr_prec_t bits, dice_context *context);

/* The count of one range, out of the roll's total. */
bool dice_event_ways(mpz_t ways, const dice_roll *roll, struct event event, dice_context *context);

/* The chance of one range, always as bounds. */
bool dice_roll_bounds(struct interval *chance, const dice_roll *roll, struct event event,
                      mpfr_prec_t bits, dice_context *context);

/* Whether the chance is above 0. */
bool dice_roll_may_give(bool *possible, const dice_roll *roll, struct event event,
                        dice_context *context);

/* What dice_roll_chance() takes at best, so that many questions can be refused together. */
struct cost dice_chance_cost(const dice_roll *roll, struct event_set events, mpfr_prec_t bits);

/* The `bits` to ask for next, when bounds of `bits` did not settle a question that began at
 * `first`: more, and in the end EXACTLY. */
mpfr_prec_t dice_more_bits(mpfr_prec_t bits, mpfr_prec_t first);

/* After the last resort of exact values failed: says that a value is too near to `boundary` for
 * bounds to tell which side it is on, and why there is no exact one. Always false. */
bool dice_fail_on_tie(const char *boundary, dice_context *context);

/* The sign of a's chance less b's, by bounds of `first` bits and as many more as it takes. */
bool dice_compare_chances(int *order, const dice_roll *roll, struct event a, struct event b,
                          mpfr_prec_t first, dice_context *context);

/* The ends of the part of an event that is on the roll's lattice. False if there is none. */
bool dice_roll_clip(int64_t *low, int64_t *high, const dice_roll *roll, struct event event);

/* The least possible sum that is at least `from`, which is at most the roll's maximum. A roll with
 * inexact ends may give INT64_MAX, if no further sum is known. */
bool dice_roll_next(int64_t *sum, const dice_roll *roll, int64_t from, dice_context *context);

static inline bool is_past_known_sums(const dice_roll *roll, int64_t next) {
    return roll->inexact_ends && next == INT64_MAX;
}

/* Roughly log10 of a row's chance, to place a mark in a picture; -INFINITY for none. For a large
 * sum it takes microseconds. One below `least`, which may be -INFINITY, is only sure to be so. */
bool dice_roll_estimate(double *log_chance, const dice_roll *roll, int64_t sum, dice_view view,
                        double least, dice_context *context);

/* The least sum whose cumulative chance reaches the level, and the least of the likeliest. */
bool dice_quantile_sum(int64_t *sum, const dice_roll *roll, const mpq_t level,
                       dice_context *context);
bool dice_median_sum(int64_t *sum, const dice_roll *roll, dice_context *context);
bool dice_mode_sum(int64_t *sum, const dice_roll *roll, dice_context *context);

/* Roughly what one quantile takes, so that a list of them can be refused together. */
double dice_quantile_seconds(const dice_roll *roll);

/* The mean for order 1, and the central moment for orders 2 to 4. `bits` is as above. */
bool dice_roll_moment(struct bounds *moment, const dice_roll *roll, unsigned order,
                      mpfr_prec_t bits, dice_context *context);

/* As dice_roll_for(), with the need of a statistic. It fails unless the outcomes are numbers. */
bool dice_roll_for_statistic(const dice_roll **roll, dice_statistic which, dice_context *context);

/* Turns a moment of the roll's outcomes into that of its bases; see outcomes.h. */
void dice_unscale_moment(mpq_t moment, const dice_roll *roll, unsigned order);

#endif
