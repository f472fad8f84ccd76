/* The means of a graph's states under best play, and that play. Every state that the one asked
 * about can reach must have its steps. What has been solved is kept, and the graph may grow. */
#ifndef DICE_MARKOV_MEANS_H
#define DICE_MARKOV_MEANS_H

#include "markov/bellman.h"
#include "markov/graph.h"
#include "number/bounds.h"

/* Why a state has no mean. */
enum obstacle {
    OBSTACLE_NOT_A_NUMBER,
    OBSTACLE_ENDLESS,     /* it never ends, whatever is chosen */
    OBSTACLE_NO_BEST,     /* there is always a better way to play, which stops later */
    OBSTACLE_MAY_DIVERGE, /* a cycle multiplies its outcome, and no bound was found */
    OBSTACLE_ROUNDED      /* the graph has not kept the weights that exact work needs */
};

/* It starts with its first three members, and zeros. */
struct means {
    const struct graph *graph;
    struct work *work;
    /* Unless NULL, an end is worth 1 if it has this outcome, and otherwise 0. Then no other step
     * may have a reward or a factor. */
    const struct value *outcome;

    /* After ATTEMPT_UNSUITED. */
    enum obstacle obstacle;
    uint32_t obstructed;

    /* Unless NULL, the balls are of (mean - origin[state]) 2^shift. */
    mpq_t *origins;
    size_t origin_count;
    uint64_t shift;
    struct means *finer; /* such means, for all that some state reaches; or NULL */

    struct components components;
    size_t solved;           /* of those */
    struct pair_ball *balls; /* by state */
    struct bellman bellman;

    /* By state, for a search that leaves them 0 again. Then a small search in a large graph is
     * quick. */
    uint32_t *marks;
    size_t mark_count;

    /* By the steps that the balls do not rule out. */
    struct components exact_components;
    size_t exactly_solved;
    struct exact_state {
        mpq_ptr mean; /* or NULL */
        uint32_t chosen;
    } * exact;
    size_t exact_count;
    double bytes; /* of those, or of the origins */
};

void dice_means_free(struct means *means);

/* The marks, with one for every state. */
uint32_t *dice_state_marks(struct means *means);

/* ---- means.c: bounds. ---- */

/* Adds those that the root reaches. If the budget stops the search, all are forgotten. */
bool dice_find_components(struct means *means, uint32_t root);
bool dice_has_cycle(const struct means *means, size_t component);

/* Finds the balls of all that the state reaches. It fails only if the budget does. */
bool dice_find_balls(struct means *means, uint32_t state);

/* A step's reward + factor * its target's ball. */
struct pair_ball dice_ball_of_step(const struct means *means, uint32_t state, size_t step);

/* Bounds on a step's mean from its target's ball, which has been found. False if there are none. */
bool dice_read_bounds(struct bounds *mean, const struct means *means, struct graph_step step);

/* Bounds whose width is at most 2^-bits of their distance from both ends of `range`, or from 0 if
 * that is NULL. Unsuited, with no obstacle, if more passes do not find them: the mean may be such
 * an end, or not exist. */
enum attempt dice_bound_mean(struct bounds *mean, struct means *means, struct graph_step start,
                             const struct bounds *range, uint64_t bits);

/* ---- policy.c: exact values. ---- */

/* What a step is worth if its target's mean is `mean`. False if it is not a number. */
bool dice_value_of_step(mpq_t value, const struct means *means, struct graph_step step,
                        mpq_srcptr mean);

/* The same for all the steps of a state that is no choice. `mean_of` may give NULL for 0. */
typedef mpq_srcptr mean_fn(const struct means *means, uint32_t state, const void *data);
bool dice_value_of_state(mpq_t value, const struct means *means, uint32_t state, mean_fn *mean_of,
                         const void *data);

/* Sets both bounds to the mean. If the start itself is no number, the obstacle is at CHAIN_END. */
enum attempt dice_exact_mean(struct bounds *mean, struct means *means, struct graph_step start);

/* The step that best play takes from a choice: of those with the best mean, the first that still
 * lets the game end. */
enum attempt dice_best_step(uint32_t *step, struct means *means, uint32_t state);

/* A step's reward, as the question counts it. */
static inline struct value reward_of_step(const struct means *means, struct affine map,
                                          uint32_t target) {
    return means->outcome && target == CHAIN_END
               ? integer_value(same_value(map.reward, *means->outcome))
               : map.reward;
}

#endif
