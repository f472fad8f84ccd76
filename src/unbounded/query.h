/* Questions to a refined roll, and to its levels. */
#ifndef DICE_UNBOUNDED_QUERY_H
#define DICE_UNBOUNDED_QUERY_H

#include "roll/rows.h"
#include "unbounded/refinement.h"

/* A question about the roll's own sums, or else about any set of outcomes. */
struct query {
    struct refined *refined;
    int64_t low, high;
    struct number_range numbers;   /* what those stand for, unless some outcome is no number */
    const struct outcome_set *set; /* or NULL */
    bool unlisted;                 /* it is about all the outcomes that the roll does not list */
    struct goal goal;
};

/* ---- chances.c ---- */

/* The caller clears `numbers`. */
void dice_query_init(struct query *query, const dice_roll *roll, int64_t low, int64_t high);

/* The goal of such a query, with no accuracy yet. */
struct goal dice_goal_for(const dice_roll *roll, int64_t low, int64_t high);

/* The level's own sums for a query, and for some sums of the refined roll. */
struct event dice_event_in_level(const struct level *level, const struct query *query);
struct event dice_sums_in_level(const struct level *level, const dice_roll *roll, int64_t low,
                                int64_t high);

bool dice_level_chance(struct row *row, const struct level *level, const struct query *query,
                       mpfr_prec_t bits, dice_context *context);

/* The roll's sum for the level's first outcome from `from` on; INT64_MAX if it has none. */
bool dice_next_in_level(int64_t *sum, const struct level *level, const dice_roll *roll,
                        int64_t from, dice_context *context);

/* The same for a roll with a list. */
int64_t dice_next_listed(const dice_roll *roll, int64_t from);

/* Roughly -log2 of its chance. */
double dice_row_rarity(const struct row *row);

/* For the bits of a row or a plan. */
static inline bool underflow_is_negligible(const struct level *level, double negligible_bits) {
    return negligible_bits > 0 && negligible_bits + 4 < resolved_bits(level);
}

/* Turns the level's chance into the answer, or else completes the goal. Rounding neither adds an
 * outcome nor drops one. */
bool dice_settle(struct row *row, const struct level *level, struct goal *goal, mpfr_prec_t bits,
                 const dice_context *context);

/* The refinement loop. */
bool dice_answer_query(struct row *row, const dice_roll *roll, struct query *query,
                       mpfr_prec_t bits, dice_context *context);

/* ---- tables.c: the lazy methods. ---- */

bool dice_refined_prepare(const struct row_plan *plan, dice_context *context);

struct lazy_rows *dice_refined_start_rows(const struct row_plan *plan, dice_context *context);

/* The work is afforded when the window is prepared. */
void dice_refined_plan_rows(struct row_plan *plan);

#endif
