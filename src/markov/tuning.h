/* The estimates and thresholds of src/markov. No result depends on them.
 * Times are for one x86-64 core; `make bench PARTS=recursion` times the jobs that they estimate. */
#ifndef DICE_MARKOV_TUNING_H
#define DICE_MARKOV_TUNING_H

#include "base/cost.h"

/* ---- factors.c ---- */

#define PIVOT_SECONDS 8e-7 /* mostly the reciprocal */
#define ENTRY_SECONDS 4e-9
#define ENTRY_BYTES 48.0

/* ---- lifting.c ---- */

#define MULTIPLE_SECONDS 3e-9
#define WORD_TERM_SECONDS 2e-9
#define LONG_TERM_SECONDS 2e-8

/* ---- classify.c ---- */

#define CLASSIFY_SECONDS 4e-8 /* for a state or a step */
#define CLASSIFY_BYTES 64.0   /* for a state, with the search for components */

/* ---- flow.c, rows.c and absorption.c ---- */

/* A rounded mass keeps so many bits more than are wanted, for the number of roundings. The
 * denominator may grow to so many times that length before any is made. */
enum { SPARE_MASS_BITS = 40, EXACT_MASS_LENGTHS = 4 };

enum { STEPS_BETWEEN_CHECKS = 64 };

#define FLOW_STEP_SECONDS 3e-8 /* apart from its arithmetic */
#define WIDE_STEP_SECONDS 1.2e-8
#define WIDE_RATIO_SECONDS 1e-7
enum { SPARE_WIDE_BITS = 32 }; /* for the number of roundings in a large graph */
/* With fewer steps in all, or fewer visits to each, rings are not worth making. */
#define MANY_FLOW_STEPS 1e5
#define FEW_VISITS 4.0
#define LEVEL_BYTES 160.0
#define LEVEL_STEP_BYTES 41.0 /* its slack and its chance */
/* An emptied mass keeps its memory for the next level, unless all together would pass this. */
#define KEPT_LIMBS 1e6

/* ---- rings.c ---- */

#define RING_STEP_SECONDS 5e-9 /* or a state, or an empty level */
#define RING_ROW_SECONDS 1.5e-7
#define RING_CHANCE_SECONDS 1e-7

/* Longer rings would be mostly empty. Then no level is so high that it overflows in such units. */
#define FEW_CELLS 65536.0
#define CELLS_PER_STEP 8.0
enum { MOST_RING_UNIT = 1 << 20 };

/* ---- graph.c and unfold.c ---- */

#define GRAPH_STATE_BYTES 48.0 /* with its ball and its component */
#define BALL_BYTES 36.0        /* one more, and its component */
#define SHAPE_BYTES 128.0
#define SEARCH_STATE_SECONDS 2e-8 /* finding its component */
#define SEARCH_STEP_SECONDS 1e-9
#define MOST_KEPT_WEIGHT_BITS 1e4     /* of one state, where its weights may be rounded */
enum { MANY_BRANCHES = 5 };           /* of two rolls in a row, to be worth a state between them */
#define UNFOLD_SECONDS 2.5e-7         /* a step of the chain */
#define LEAST_CHAIN_STATE_BYTES 200.0 /* with its class and its mass */
#define CHAIN_STATE_BYTES 400.0       /* with its key and a few steps */

/* ---- linear.c ---- */

#define SWEEP_SECONDS 3e-9 /* an entry, in a sweep and a product */
#define MULTIGRID_SWEEPS 3.5

#define FACTOR_SWEEPS 200.0 /* elimination may take as many products as these would */

/* Of the residual's square between restarts. Sweeps that miss the first get coarser levels, unless
 * the equations have two entries each. Those levels give way to elimination if they miss the
 * second, and are given up after missing the third so many times. */
#define QUICK_REDUCTION 1e-3
#define SLOW_REDUCTION 0.5
#define STALLED_REDUCTION 0.8
enum { MOST_STALLS = 4 };

/* ---- bellman.c, means.c and policy.c ---- */

#define GAP_SECONDS 8e-9 /* a term or an option, in one round */
#define BALL_STEP_SECONDS 5e-9
#define BALL_STATE_SECONDS 5e-8
#define UNKNOWN_BYTES 300.0 /* with the linear solver's vectors */
#define BELLMAN_STEP_BYTES 90.0
#define RESIDUAL_SECONDS 1e-6
#define EXACT_STEP_SECONDS 1.5e-7
#define LONG_MEAN_BITS 1000.0 /* that double those two */

enum {
    COMPONENTS_BETWEEN_CHECKS = 256,
    SPARE_ROUNDS = 40, /* of policy iteration, before it is suspected of going in circles */

    /* How many bits beyond those wanted the passes go, before exact work is tried. */
    MOST_MEAN_SHIFT = 100,
    MOST_CHANCE_SHIFT = 5000
};

/* Putting a fraction in lowest terms. */
static inline double fraction_seconds(double bits) {
    return 4e-7 + 30 * dice_product_seconds(bits, bits);
}

#endif
