/* The independent random variables of the algebra, each a Markov chain, and the ways to make one
 * from others. */
#ifndef DICE_PHASE_VARIABLE_H
#define DICE_PHASE_VARIABLE_H

#include "base/range.h"
#include "eval/evaluator.h"
#include "markov/classify.h"
#include "sums/raw_moments.h"

/* Rewards and bounds stay below this, so that sums of them are exact in a double. */
#define MOST_REWARD 0x1p40

/* A variable has channels, each a whole number. With no `symbols` there is one, the sum of the
 * rewards. Otherwise channel i counts the steps whose reward is i + 1. */
struct variable {
    struct chain chain;
    struct classification classes;
    size_t symbols;
    mpq_t weight;       /* a run that ends stands for this times its chance */
    mpq_t step;         /* with no symbols: the value of a reward of 1 */
    struct range range; /* holds each channel; with no symbols its ends are the true ones */
    double bytes;
};

/* Accepts NULL. */
void dice_variable_free(struct variable *variable, struct evaluator *evaluator);

/* A chain in the making, whose states are known by their keys. */
struct builder {
    struct variable *variable;
    struct store keys;
    size_t state; /* whose steps are being gathered */
    struct evaluator *evaluator;
};

/* The start has no key. Its steps come first. */
void dice_builder_init(struct builder *builder, struct evaluator *evaluator);

/* The state with this key, which is made if it is new. */
size_t dice_builder_state(struct builder *builder, const int64_t *key, size_t length);

/* Gathers the one step of the state at hand. */
void dice_builder_add_certain(struct builder *builder, size_t target, int64_t reward);

/* Closes the state at hand, and gives the key of the next that has no steps, which needs room for
 * the longest. False after the last, with `length` 0, and on failure. */
bool dice_builder_next(int64_t *key, size_t *length, struct builder *builder);

/* Frees the builder, and returns its variable if `ok`. NULL is a failure. */
struct variable *dice_builder_finish(struct builder *builder, bool ok);

/* By state: bounds on what is still to be added, if each reward adds `scale` times itself, or each
 * symbol its entry in `scores`. For dice_free(). It is `mixed` if a cycle can add both signs. */
struct range *dice_future_ranges(bool *mixed, const struct variable *variable, double scale,
                                 const double *scores);

static inline double score_of(const struct step *step, double scale, const double *scores) {
    return !scores ? scale * (double)step->reward : step->reward > 0 ? scores[step->reward - 1] : 0;
}

/* ---- Each of these returns NULL on failure. ---- */

/* A die that is rolled until it shows a face of `last`; `again` may be NULL. With `symbols`, the
 * faces of `last` and then of `again` are the symbols, and otherwise their outcomes are rewards. */
struct variable *dice_variable_of_die(const struct dist *last, const struct dist *again,
                                      bool symbols, struct evaluator *evaluator);

/* One run of `die` for each unit of `count`, whose values are whole and never negative. Unless the
 * count is fixed, the die has the weight 1. */
struct variable *dice_variable_repeated(const struct variable *count, const struct variable *die,
                                        struct evaluator *evaluator);

/* The order statistics of independent variables with least values. Symbol i stands for a rise of
 * the result's `step`, from the least of all their values, that i of them take part in. */
struct variable *dice_variable_ranked(mpq_t least, const struct variable *const *dice, size_t count,
                                      struct evaluator *evaluator);

/* ---- product.c ---- */

/* A linear form: the sum of each item's value times the channel that is its count. The channels of
 * a piece's variables are numbered in turn from 1. */
typedef struct list linear_terms;

struct constraint {
    linear_terms terms; /* whole, with no common factor, and the first positive */
    struct range range;
    int64_t modulus; /* if above 0, the range is the one remainder that is allowed */
};

/* Only a number has terms. */
struct form {
    struct value constant;
    linear_terms terms;
};

/* A channel from this one on is no variable's, but stands for one of the piece's compounds. */
#define FIRST_COMPOUND (UINT64_C(1) << 32)

/* A product of two forms, or a positive constant to the power of a whole linear one. */
struct compound {
    struct form left, right;
    enum operation op;
};

static inline bool is_linear(linear_terms terms) {
    return terms.length == 0 || terms.items[terms.length - 1].count < FIRST_COMPOUND;
}

/* A part of a roll: with this weight the variables are rolled, and if they meet the constraints the
 * outcome is the constant plus the terms. */
struct piece {
    mpq_t weight;
    const struct variable **variables;
    size_t variable_count;
    struct constraint *constraints;
    size_t constraint_count;
    struct value constant;
    linear_terms terms;
    size_t next; /* in a recursion: 1 more than the state whose outcome is added; or 0 */
    struct compound *compounds;
    size_t compound_count;
    linear_terms *tracked; /* other terms, which follow any change of variables */
    size_t tracked_count;
};

/* The greatest number of which `also` and the coefficients are whole multiples, with the sign of
 * the first coefficient. */
struct value dice_unit_of(linear_terms terms, struct value also, struct store *store);

/* It does not own its variables or its terms. */
void dice_piece_clear(struct piece *piece);

/* These two are unsuited if no order of steps keeps the counters bounded.
 *
 * The variable whose outcomes are those of all the pieces. */
enum attempt dice_variable_of_pieces(struct variable **variable, const struct piece *pieces,
                                     size_t count, struct evaluator *evaluator);

/* A variable that runs all of a piece's and meets its constraints. Its symbols tell what each step
 * adds to some terms, which are rewritten for it and kept in the store. */
enum attempt dice_variable_of_terms(struct variable **variable, linear_terms *terms, size_t count,
                                    const struct piece *piece, struct store *store,
                                    struct evaluator *evaluator);

/* Bounds on what each state of a piece's variable has still to add to the terms, in some unit; NULL
 * if it is not among them. See dice_future_ranges(). */
struct range *dice_futures_in(bool *mixed, linear_terms terms, const struct piece *piece,
                              size_t variable, const struct store *store);

static inline bool is_two_sided(struct range future) {
    return isinf(future.low) && isinf(future.high);
}

/* ---- reduce.c ---- */

/* Pieces, with the variables and terms that were made for them. {0} has none. */
struct reduction {
    struct piece *pieces;
    size_t count;
    struct variable **variables;
    size_t variable_count;
    double states; /* of those */
    struct store terms;
};

/* Adds pieces that together are this one, and whose counters can be kept bounded. */
enum attempt dice_reduce_piece(struct reduction *reduction, const struct piece *piece,
                               struct evaluator *evaluator);
void dice_reduction_free(struct reduction *reduction, struct evaluator *evaluator);

/* As dice_variable_of_pieces(), with a reduction if that needs one. */
enum attempt dice_variable_of_any_pieces(struct variable **variable, const struct piece *pieces,
                                         size_t count, struct evaluator *evaluator);

/* ---- linked.c ---- */

/* A way on from a state of a recursion, which adds a variable's outcome. */
struct passage {
    size_t from, next; /* the second as in a piece */
    struct variable *variable;
};

/* The sum along the passages from state 0, which are in the order of their states. Unsuited if it
 * may never end. */
enum attempt dice_variable_linked(struct variable **variable, const struct passage *passages,
                                  size_t count, struct evaluator *evaluator);

/* ---- nonlinear.c ---- */

/* Adds the piece's weight times its powers up to `order`. If it is unsuited, `infinite` may be set
 * to an order whose absolute moment is proven infinite. */
enum attempt dice_add_piece_moments(mpq_t *sums, unsigned order, unsigned *infinite,
                                    const struct piece *piece, struct evaluator *evaluator);

static inline size_t channels_of(const struct variable *variable) {
    return max_size(variable->symbols, 1);
}

static inline uint64_t first_channel(const struct piece *piece, size_t variable) {
    uint64_t first = 1;
    for (size_t i = 0; i < variable; i++)
        first += channels_of(piece->variables[i]);
    return first;
}

#endif
