/* The estimates and thresholds of src/eval and src/plan. They decide whether and how a roll is
 * computed, never its result. Times are rough counts of operations on one x86-64 core; `make bench
 * PARTS=estimates` holds their sums within a factor of four of measured times. */
#ifndef DICE_EVAL_TUNING_H
#define DICE_EVAL_TUNING_H

#include "base/cost.h"

#define FIXED_NODE_SECONDS 1.5e-8   /* a node that rolls nothing */
#define RANDOM_NODE_SECONDS 2e-7    /* one that makes pmf, apart from their rows */
#define BRANCH_SECONDS 5e-8         /* entering a branch, and adding its one value to a mixture */
#define SHORT_FRACTION_SECONDS 6e-8 /* an operation that makes one */
#define RATIONAL_SECONDS 5e-7       /* making a fraction in GMP, and storing it */
#define TAIL_SECONDS 1e-6           /* setting up one tail of plain dice */
#define ITEM_SECONDS 2e-8           /* making, hashing and storing one item of a throw */
#define PART_SECONDS 2e-9           /* looking at one part of a tuple */
#define LIST_SECONDS 2.5e-7         /* finding a list in a store that has left the cache */
#define MOMENT_SECONDS 1.5e-6       /* combining two short moments of one order */
#define NESTED_ROLL_SECONDS 1e-4    /* planning and solving a small roll inside mean() */
#define FACE_QUESTION_SECONDS 4e-5  /* one face of a die, in a question to a sum of it */
#define ARRAY_STEP_SECONDS 1e-9     /* one compiled step for one outcome */
#define PAIR_SECONDS 8e-9           /* finding where the result for a pair of outcomes is added */
#define INTERVAL_STEP_SECONDS 8e-9  /* the same for a stretch of outcomes */

#define PMF_BYTES 200.0 /* the blocks of pmf with no rows */
#define LIST_BYTES 64.0 /* a stored list's share of the store's tables */

/* The memo starts afresh when it holds this share of the memory limit, or this many bytes. */
#define MEMO_SHARE 0.125
#define MEMO_MOST_BYTES 5e8

/* A part is kept for the other rolls of a grid if it took this long. */
#define WORTH_SHARING_SECONDS 2e-5

/* A plan follows each part of a roll this far, which is enough to meet its first long step. */
#define PROBE_SECONDS 1e-3
enum { MOST_PROBES = 1000 };

/* To be shown, a recursion is followed this far, which leaves time to estimate its size. */
#define RECURSION_PROBE_SECONDS 0.8

/* Estimates are rough, so a later method has to promise this share of an earlier one's work. */
#define PLAN_MARGIN 0.25

/* The precision that a plan for decimals expects. */
enum { PLANNED_BITS = 80 };

/* Fewer outcomes do not repay compiling a body. The budget is checked after so many. */
enum { FEWEST_ARRAY_ROWS = 16, ARRAY_ROWS_PER_CHECK = 1 << 16 };

/* Definitions can double a roll's size with each line, which only the evaluator's memo can stand.
 * The methods without one give up after visiting this many calls or nodes. */
enum { MOST_VISITS = 10000 };

/* A recursion is read as a sum of dice if it has no more calls, and no more kinds of dice unless
 * all are fair. */
enum { MOST_SUMMED_CALLS = 200000, MOST_SUMMED_KINDS = 64 };

/* In nested loops a branch of the evaluator is some ten times cheaper than one of moments. */
enum { MOST_NESTED_MOMENTS = 10000 };

/* The table of a number of dice that stays below this is quick. */
#define MANY_DICE 2e4

/* The size from which the table of some dice tells how that of more will grow. */
#define TELLING_BYTES 5e5

/* A sum with fewer copies of each part holds tables as large as its own, so it is not lazy. */
enum { MANY_COPIES = 2 };

/* So many kinds of fair dice are compared by their generating function, even with one of each. */
enum { MANY_KINDS = 16 };

/* Adding a table of so many rows to a large one costs less than a question to their sum. */
enum { FEW_ADDED_ROWS = 10000 };

/* A sum with no more rows is sooner tabulated than asked for the chances of intervals. Those are
 * exact unless its total has so many bits. Their bounds have spare bits, so that they add little to
 * the error of the kernels. */
enum {
    SHORT_TABLE_ROWS = 100,
    LONG_TABLE_ROWS = 1 << 22,
    LONG_SUM_BITS = 4000,
    SPARE_INTERVAL_BITS = 8
};

/* Weights longer than this let their least chances underflow: at first those below 2^-256. The
 * spare bits are as above, and bounded rows have more, since they may lose some. */
#define LONG_WEIGHT_BITS 16384.0
#define FIRST_UNDERFLOW_BITS 256.0
enum { SPARE_UNDERFLOW_BITS = 16, SPARE_ROW_BITS = 24, USUAL_DIE_BITS = 16 };

/* A greatest common divisor costs some tens of products. */
static inline double gcd_seconds(double bits) {
    return 30 * dice_product_seconds(bits, bits);
}

#endif
