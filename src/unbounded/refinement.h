/* What the files of a refined roll share. */
#ifndef DICE_UNBOUNDED_REFINEMENT_H
#define DICE_UNBOUNDED_REFINEMENT_H

#include "eval/moments.h"
#include "number/decimal.h"
#include "roll/lazy.h"
#include "roll/outcomes.h"
#include "truncation/analysis.h"
#include "unbounded/tuning.h"
#include "unbounded/unbounded.h"

#define FIRST_TRUNCATION                                                                           \
    ((struct truncation){                                                                          \
        .bits = FIRST_BITS, .reach = FIRST_REACH, .underflow_bits = FIRST_UNDERFLOW_BITS})

/* A bounded roll that stands for the true one. It never changes once it is published. */
struct level {
    dice_roll *roll; /* NULL if the truncation has left nothing that meets the conditions */
    struct truncation truncation;
    double size;        /* of the outcomes that it tells apart; INFINITY for all */
    uint64_t precision; /* the work's bits; 0 for exact */
    struct coupling coupling;
    struct range mismatches[2]; /* where the two rolls differ, both lie in one of these */
    double error_bits;          /* that moves no event's chance by more than 2^-error_bits */
    bool rises;                 /* the true outcome is monotone in the explosions and waits */
    double rarity_bits;         /* the conditions hold with a chance of at least 2^-rarity_bits */
    double rounding;            /* each chance is within a factor of exp(rounding) */
    double seconds;             /* that it took, by the estimates */
    struct level *older;
};

/* Its rounding bounds only the chances that are at least 2^-bits. */
static inline double resolved_bits(const struct level *level) {
    return level->truncation.saved_bytes > 0 ? level->truncation.underflow_bits - level->rarity_bits
                                             : INFINITY;
}

/* Moments of the true roll, or of one with some parts truncated. Only a chain's are rounded. */
struct known_moments {
    struct raw_moments raw;
    unsigned order;
    struct level level; /* with no roll */
    double width_bits;  /* with the level's `rounding`, as in struct sums_wanted */
    struct known_moments *older;
};

/* What is known of the phase-type chain, or of exact moments: that there is none, or else the work
 * that has proved too little, in microseconds. */
#define NEVER_SUITED UINT32_MAX

/* What a question learns is added to the front of a list, and nothing is freed before the roll is.
 * So threads can share it. */
struct refined {
    struct lazy base;
    const struct model *model;
    const struct toolkit *toolkit;
    solver_fn *solver; /* NULL if the levels come from the phase-type chain */
    uint64_t depth;
    unsigned highest_order; /* of the moments that are likely to be asked for */
    bool has_own_chain;     /* it is recursive, and its moments need no table */
    bool has_chain;         /* it is recursive, and its phase-type chain has been found quickly */

    _Atomic(struct level *) truncated; /* NULL if only the mean was wanted */
    _Atomic(struct level *) windowed;  /* truncated too, but with only the small outcomes */
    _Atomic(struct level *) clamped;   /* from the phase-type chain, and true within a window */
    _Atomic(struct known_moments *) moments;
    _Atomic uint32_t chain_tried, moments_tried;
    _Atomic unsigned infinite_order; /* of a moment that is proven infinite; or 0 */

    /* The roll's least and greatest sums, where they are proven; see struct lazy_methods. */
    int64_t ends[2];
    bool knows_end[2];

    /* A sum stands for offset + step * sum, unless there is a list. */
    mpq_t offset, step;
    dice_roll *listing; /* it has only its list of outcomes; or NULL */
    bool has_gaps; /* sum 2i + 1 is listed number i, and an even sum is all that lies between two */
};

static inline struct refined *refined_of(const dice_roll *roll) {
    return (struct refined *)roll->lazy;
}

/* A recursion has a chain of its own, which is the quicker unless some step of it is unbounded. */
static inline bool may_need_chain(const struct evaluator *evaluator) {
    const struct node *root = evaluator->model->root;
    return !root->recursive || root->waits ||
           (root->explodes && evaluator->depth == DICE_DEPTH_ENDLESS);
}

/* What would settle a question. */
struct goal {
    /* An event, or all the rows of a table, lies within `outer` and takes in `inner`. */
    struct range outer, inner;
    double size_limit;    /* if above 0, its tuples are smaller than this; see struct coupling */
    double error_bits;    /* unless the event is decided; INFINITY for an exact answer */
    double gain_bits;     /* by which the level's error is less for this event */
    double rounding_bits; /* the same for the relative error */
    double rarity_bits;   /* which must hold for chances down to 2^-rarity_bits */
    bool searches;        /* no outcome of the event has been seen, so it may have none */
    bool needs_tails;     /* so a clamped level is of no use */
    double most_seconds;  /* if above 0, it is not worth more */
};

/* ---- refine.c ---- */

/* Starts the evaluator afresh. Its work goes on. */
void dice_restart(struct evaluator *evaluator, struct truncation truncation, uint64_t precision);

/* An evaluator for one step. The second function frees it, places any error, and returns `result`.
 */
void dice_begin_step(struct evaluator *evaluator, const struct refined *refined,
                     dice_context *context);
enum attempt dice_end_step(struct evaluator *evaluator, enum attempt result);

/* Limits the work from here on. The second function takes what the first gave, and turns a failure
 * for that limit into ATTEMPT_UNSUITED. */
double dice_limit_work(double seconds, struct evaluator *evaluator);
enum attempt dice_unlimit_work(enum attempt result, double outer, struct evaluator *evaluator);

/* Whether something that was `tried` is worth trying for so long; and the record of a try. */
bool dice_worth_trying(const _Atomic uint32_t *tried, double seconds);
void dice_note_try(_Atomic uint32_t *tried, double seconds, bool timed_out);

static inline struct truncation deeper(struct truncation truncation, double factor) {
    return (struct truncation){.bits = truncation.bits * factor,
                               .reach =
                                   (uint64_t)fmin(ceil((double)truncation.reach * factor), 0x1p60),
                               .tail_bits = INFINITY,
                               .allows_steps = truncation.allows_steps,
                               .underflow_bits = truncation.underflow_bits};
}

/* After an error: whether a chain asked for another truncation, which this then sets. */
bool dice_retry(struct truncation *truncation, struct evaluator *evaluator);

/* The coupling of the root at a truncation, with no table unless the roll is recursive. */
bool dice_probe(struct coupling *coupling, struct hazards *hazards, struct truncation truncation,
                struct evaluator *evaluator);

/* Solves the model at this truncation, or at a deeper one if a step of a chain needs that. A
 * product may leave out the outcomes beyond a size. */
struct level *dice_level_new(solver_fn *solver, enum need need, struct truncation truncation,
                             uint64_t precision, double size, struct evaluator *evaluator);
void dice_levels_free(struct level *level);

/* Whether its rounding meets the goal. */
bool dice_level_is_fine(const struct level *level, const struct goal *goal);

/* From its truncation, its coupling and its conditions. */
double dice_error_bits_of(const struct level *level);

/* Holds the least outcome of a roll of numbers, or with side 1 the greatest. */
struct range dice_range_of_end(const dice_roll *roll, int side);

/* Whether the true roll and the level's always agree on the goal's event. */
bool dice_level_decides(const struct level *level, const struct goal *goal);

/* The relative accuracy to aim for when so many bits are asked for. Whoever needs more asks again.
 */
double dice_bits_needed(mpfr_prec_t bits, const dice_context *context);

/* So many bits are asked for only to break a tie, which no truncation can. This is the most work
 * that is worth for a level; 0 for no limit. */
double dice_seconds_for_tie(mpfr_prec_t bits, const dice_context *context);

/* The truncation that would have an error of 2^-bits, and the work that a truncation would take. */
struct truncation dice_truncation_for(const struct level *level, double error_bits);
double dice_seconds_for(const struct level *level, struct truncation truncation);

/* The latest truncated level; NULL on failure. */
const struct level *dice_latest_level(struct refined *refined, dice_context *context);

/* The level that comes nearest to a goal; NULL on failure. */
const struct level *dice_level_for(struct refined *refined, const struct goal *goal,
                                   dice_context *context);

/* Publishes a level that comes nearer to the goal than this one. Unsuited if none would. */
enum attempt dice_refine(struct refined *refined, const struct level *level,
                         const struct goal *goal, dice_context *context);

/* The same, but it is also unsuited if it would take long. Then `seconds` is about how long, and
 * otherwise 0. */
enum attempt dice_refine_briefly(double *seconds, struct refined *refined,
                                 const struct level *level, const struct goal *goal,
                                 dice_context *context);

/* Publishes a clamped level that decides the goal, if that takes no longer than this. */
enum attempt dice_try_clamping(struct refined *refined, const struct level *level,
                               const struct goal *goal, double seconds, dice_context *context);

/* For a goal that was unsuited; it may be NULL. Always false. */
bool dice_fail_inexact(const struct level *level, const struct goal *goal, dice_context *context);

/* ---- hazards.c ---- */

/* Deepens the truncation until the evaluator is sure to meet every hazard that it can, and fails
 * for one that it cannot. */
bool dice_pass_hazards(bool *any, struct truncation *truncation, struct evaluator *evaluator);

/* Whether a recursive model may have one in an unbounded part that makes no call. */
bool dice_may_have_plain_hazards(const struct evaluator *evaluator);

/* ---- endless.c ---- */

/* After an error: if it is that a call may never end, gives that chance for the whole roll instead.
 */
void dice_blame_whole_roll(struct evaluator *evaluator);

/* ---- chances.c ---- */

/* What a roll's sums stand for. */
enum listing { ALL_OUTCOMES, LIKELY_VALUES, LIKELY_NUMBERS };
const struct lazy_methods *dice_refined_methods(enum listing listing);

/* ---- moments.c ---- */

/* Whether the node's moments need the table of each recursive part. Only levels can round those.
 */
bool dice_needs_table_of_call(const struct node *node, const struct evaluator *evaluator);

/* Those of the root, as far as its conditions hold. */
enum attempt dice_exact_moments(struct moments *moments, unsigned order,
                                struct evaluator *evaluator);
/* The level is NULL if they are the true ones. */
void dice_publish_moments(struct refined *refined, const struct moments *moments, unsigned order,
                          const struct level *level);
/* Publishes those of the roll with its parts truncated, if that is quick and has a bound. */
enum attempt dice_truncate_moments(struct refined *refined, struct truncation truncation,
                                   unsigned order, dice_context *context);
/* Enough for most central moments, which lose some to cancellation. */
static inline uint64_t chain_moment_bits(const dice_context *context) {
    return 2 * (uint64_t)dice_decimal_bits(context->precision);
}

/* Publishes a recursive root's moments, from its own chain, rounded to about so many bits. */
enum attempt dice_round_chain_moments(struct refined *refined, unsigned order, uint64_t bits,
                                      struct evaluator *evaluator);
bool dice_refined_moment(struct bounds *moment, const dice_roll *roll, unsigned order,
                         mpfr_prec_t bits, dice_context *context);

bool dice_refined_lacks_moment(const dice_roll *roll);

/* ---- solve.c ---- */

void dice_refined_free(struct lazy *base);

/* ---- wait.c ---- */

/* The wait for one or more successes, for 0 < p < 1, which has these raw moments. */
dice_roll *dice_roll_of_wait(uint64_t successes, const mpq_t p, const struct raw_moments *powers);

#endif
