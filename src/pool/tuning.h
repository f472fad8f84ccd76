/* The estimates and thresholds of src/pool. They decide whether and how a throw is computed, never
 * the result. Times are rough counts of operations on one x86-64 core; `make bench PARTS=estimates`
 * sets their sums beside measured times, which are mostly within a factor of two. */
#ifndef DICE_POOL_TUNING_H
#define DICE_POOL_TUNING_H

/* ---- Kept sums. ---- */

#define ESTIMATE_FACE_SECONDS 2e-7 /* estimating both directions, for each face */
#define ESTIMATE_KIND_SECONDS 1e-8 /* and each kind that it is compared with */
#define CARRY_SECONDS 5e-8         /* finding the state that a move leads to */
#define CLEAR_BYTE_SECONDS 1.5e-10 /* of a layer */
#define KEPT_STATE_BYTES 100.0     /* apart from its key and its weights */
#define WAYS_PASSES 6              /* over a binomial term, to make the next and take it up */
#define BINOMIAL_SECONDS 6e-8      /* splitting one into a shared part and a small factor */
#define FAIR_KEEP_PASSES 2.2       /* for each face and each square of the number kept */
#define THRESHOLD_SHARE 0.7        /* of a die's time, for the faces before a threshold */

#define COMPOSITION_BYTES 100.0 /* apart from its counts and its weight */
#define KERNEL_SECONDS 4e-7     /* one term of the kernel for dropping both ends */

enum { TERMS_AT_ONCE = 8 }; /* of Horner's rule: so many rows of sums stay in the cache */

/* Sums lie side by side while the scores are at most this far apart on average. */
#define PACKED_GAPS 6.0

/* ---- The sweep. ---- */

#define WIRE_SECONDS 3e-7       /* wiring one face of a stage or fold, and making it instructions */
#define WIRE_BYTES 600.0        /* the same, with two programs held at once */
#define STATE_SECONDS 3e-8      /* finding a state among few */
#define FAR_STATE_SECONDS 15e-8 /* and among more than CACHED_STATES */
#define CACHED_STATES 5e4
#define BAG_LOOK_UPS 2.0      /* what a state with a bag takes besides its own */
#define REGISTER_SECONDS 4e-9 /* one instruction, or one word of a state */
#define MOVE_SECONDS 4e-9     /* carrying one weight, apart from its limbs */

#define LAYER_BYTE_SECONDS 6e-10 /* clearing a byte of a layer, and looking at it twice */
#define STEP_SECONDS 2e-6        /* a step with one state */

#define STATE_BYTES 100.0 /* its slots, window and targets, and its share of the bags */

enum { STATES_PER_CHECK = 256 }; /* of the budget, which takes as long as a few states */

/* For up to this many dice, finding the ways for every number is quicker than seeing which occur.
 */
enum { FEW_DEALT = 64 };

/* A sweep first looks ahead when it has run this long or holds this much, and for this long. Later
 * forecasts keep to this share of its time, and one before a costly start to this share of that, up
 * to the most. */
#define FORECAST_AFTER_SECONDS 0.2
#define FORECAST_AFTER_BYTES 3e8
#define FORECAST_SECONDS 0.075
#define FORECAST_SHARE 0.125
#define FORECAST_MOST_SECONDS 0.5
#define SAMPLED_STEP_SECONDS 8e-8 /* one throw of a sample, apart from its instructions */
#define FILLED_SHARE 0.4      /* of the weights in a window, which they fill as a triangle does */
#define MOST_MISSED 30.0      /* by which the weights that a sample spans are scaled up */
enum { FORECAST_ROUNDS = 3 }; /* of samples, each four times the size of the last */

/* A sum with at least this many values is kept beside the cells and not in the states, provided
 * that its terms are as close together as PACKED_GAPS asks. */
#define RUNNING_SUM_VALUES 8.0

/* ---- The choice between the sweep and visiting each throw. ---- */

#define THROW_SECONDS 1e-6 /* making one throw and reading it */
#define THROW_BYTES 400.0  /* at most, apart from its items */

/* Up to this many throws are visited sooner than a sweep is set up. */
#define FEW_THROWS 64.0

/* A throw that has up to this many multisets is gathered sooner than split into cases, and setting
 * up a case takes as long as visiting so many throws. */
#define FEW_GATHERED 200.0
#define CASE_THROWS 20.0

/* The weights of throws that hold this many dice or cards in all take a good part of a second. */
#define MANY_DEALT 5e7

/* A choice: so few steps are not worth dealing in another way. */
enum { FEW_STEPS = 3 };

/* A program whose bound on states, times its cells, is below this is run without trying others. */
#define SMALL_PROGRAM 2e4

/* Each generator with one die doubles the cells, whether or not they are all used. */
enum { MOST_GENERATORS = 24 };

#endif
