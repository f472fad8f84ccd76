/* What a roll's sums stand for. The kernels count 64-bit sums, and a sum's outcome is
 *
 *     offset + step * base,
 *
 * where the base is the sum itself, or the value at that index of a sorted list, or what a lazy
 * roll's outcome() gives. Outcomes ascend with their sums. Only numbers are ever scaled. */
#ifndef DICE_ROLL_OUTCOMES_H
#define DICE_ROLL_OUTCOMES_H

#include <stdatomic.h>

#include "model/value.h"
#include "number/event.h"
#include "roll/roll.h"

struct outcome_scale {
    mpq_t offset, step; /* the step is positive */
};

struct outcome_list {
    struct value *values; /* in the order of dice_value_order() */
    size_t count;
    size_t numbers; /* how many of them are numbers, which come first */
    struct store store;
    char **texts; /* all that the roll mentions, in the order first written */
    size_t text_count;
    _Atomic(char **) names; /* see dice_outcome_names() */
    double bytes;
};

static inline bool roll_is_numeric(const dice_roll *roll) {
    return !roll->list || roll->list->numbers == roll->list->count;
}

/* Whether each outcome is offset + step * sum. */
bool dice_roll_is_linear(const dice_roll *roll);

/* Whether each sum is its own outcome. */
static inline bool sums_are_outcomes(const dice_roll *roll) {
    return !roll->scale && dice_roll_is_linear(roll);
}

/* ---- Making ---- */

/* Turns each outcome x of any roll of numbers into offset + step * x, for a positive step. */
void dice_roll_scale(dice_roll *roll, mpq_srcptr offset, mpq_srcptr step);

/* Makes the sums 0..count-1 stand for these values, which ascend. It copies all that it needs. */
void dice_roll_list(dice_roll *roll, const struct value *values, size_t count,
                    const struct store *store, char *const *texts, size_t text_count);
/* Both accept NULL. */
void dice_scale_free(struct outcome_scale *scale);
void dice_outcome_list_free(struct outcome_list *list);

/* Replaces a held roll's list by a scale, if all are numbers and their lattice fits in 64 bits. */
void dice_roll_prefer_scale(dice_roll *roll);

/* Gives the rolls one order of texts, so that their outcomes can be compared. */
bool dice_share_texts(dice_roll *const *rolls, size_t count, dice_context *context);

/* ---- From a sum to its outcome ---- */

/* Each listed value as a table shows it. They are made when first asked for, by any thread. */
char *const *dice_outcome_names(const dice_roll *roll);

static inline bool outcome_is_number(const dice_roll *roll, int64_t sum) {
    return !roll->list || (uint64_t)sum < roll->list->numbers;
}

/* For a sum whose outcome is a number. The double is only for placing a mark; it may be infinite.
 */
void dice_outcome_number(mpq_t number, const dice_roll *roll, int64_t sum);
double dice_outcome_double(const dice_roll *roll, int64_t sum);

/* Roughly the length of an outcome and of its neighbours, for estimates. */
double dice_outcome_bits(const dice_roll *roll, int64_t sum);

/* At most the bits of a listed number, once all are over one denominator. */
double dice_list_common_bits(const struct outcome_list *list);

/* Any outcome, in the caller's store. A text's id indexes the list's texts. */
struct value dice_outcome_value(struct store *store, const dice_roll *roll, int64_t sum);

/* Like strcmp(), for rolls that share their texts. */
int dice_outcome_order(const dice_roll *a, int64_t a_sum, const dice_roll *b, int64_t b_sum);

struct outcome_style {
    bool exact; /* 7/2, and not 3.5 */
    bool json;
};

void dice_outcome_put(struct text *out, const dice_roll *roll, int64_t sum,
                      struct outcome_style style);

/* A number as an outcome is written. JSON has it as a string, unless it is whole and within 2^53.
 */
void dice_number_put(struct text *out, const mpq_t number, struct outcome_style style);

/* ---- From outcomes to sums ---- */

/* The sums whose outcomes are numbers in the range; low > high if there are none. An end beyond 64
 * bits stops there. */
struct event dice_sums_in_range(const dice_roll *roll, const struct number_range *range);

/* The same for the row of this number in a view. */
struct event dice_sums_of_row(const dice_roll *roll, const mpq_t number, dice_view view);

/* The sum whose outcome is this number, which need not be possible. False if there is none. */
bool dice_sum_of_number(int64_t *sum, const dice_roll *roll, const mpq_t number);

/* The event for dice_roll_chance(). It keeps a pointer to `outcomes`, and the caller frees its
 * parts even after a failure. */
bool dice_sums_in_set(struct event_set *events, const dice_roll *roll,
                      const struct outcome_set *outcomes, dice_context *context);

/* Whether the roll mentions this text, or, for a tuple, has any tuples. */
bool dice_roll_knows_name(const dice_roll *roll, const char *name);

/* ---- Checks ---- */

/* Fails unless every outcome is a number, which `what` needs, and says what to write instead. */
bool dice_need_numbers(const dice_roll *roll, const char *what, dice_context *context);

/* Fails if an outcome that the roll does not list may be possible all the same. */
bool dice_check_unlisted(const dice_roll *roll, dice_context *context);

/* Whether the outcomes are sure to be whole numbers, with any ends within 64 bits. */
bool dice_outcomes_are_integers(const dice_roll *roll);

#endif
