/* The estimates of building graphs, and when a recursion is refused. None can change a result.
 * Times are rough figures for one x86-64 core, which the jobs of bench/recursion.c bear out to
 * within a factor of about two. The rest are choices. */
#ifndef DICE_RECURSION_TUNING_H
#define DICE_RECURSION_TUNING_H

#define STATE_SECONDS 8e-8         /* apart from its steps */
#define STEP_SECONDS 1e-8          /* apart from its nodes that are no linear forms */
#define FOLLOW_SECONDS 3e-8        /* more for one whose whole key has to be found */
#define SHAPE_SECONDS 4e-7         /* one that is new */
#define NEW_BYTE_SECONDS 1e-9      /* of a graph: making it, and its first touch */
#define OUTCOME_TABLE_SECONDS 1e-6 /* apart from its weights */
#define WEIGHT_SECONDS 1e-7        /* of a table, with its ratio */
#define SUBPROBLEM_SECONDS 2e-6    /* setting one up, and solving a chain of one state */
#define DECISION_SECONDS 1e-6      /* finding and sorting a row of a policy */
#define SECONDS_BETWEEN_CHECKS 1e-3

/* A fixed node that takes longer has its values cached. */
#define COSTLY_SECONDS 1e-7

/* A graph with no more steps is solved exactly even where decimals would do. */
#define MANY_STEPS 2000

/* The work asks for more bits than the digits need. A first pass that is this many short of them
 * still nearly always settles the digits, and a second would take far longer. */
enum { SPARED_BITS = 20 };

#define WORTH_A_GRAPH_SECONDS 1e-4 /* of one roll of a grid, for the others to share one */

/* Such a graph is dropped once it is as large as so many of them would make it, unless it is small.
 * All together have a share of the memory limit. */
#define ROLLS_IN_GRAPH 4.0
#define SMALL_GRAPH_BYTES 3e7
#define SHARED_GRAPHS_SHARE 0.25

/* ---- Recursions that are endless or too large. ---- */

#define FIRST_GROWTH_CHECK 0.2 /* seconds */
#define GROWTH_PATIENCE 0.7    /* seconds before an argument is taken to grow for ever */
#define CHECKS_APART 1.25      /* the ratio of the work at one check to that at the last */
#define SPARE_DEPTH 200.0      /* calls beyond twice the scale */

/* From this depth on, the calls still to come are projected, at the least that each takes. */
#define DEEP_CALLS 1e5
#define CALL_BYTES 60.0
#define STEADY_SHARE 0.25 /* of the depth, by which each argument must have moved */

/* The census. No walk takes more than its share of the time. */
#define CENSUS_SECONDS 0.9
#define LEAST_CENSUS_SECONDS 0.04
#define WALK_STATE_SECONDS 2e-7 /* most are far from the last in memory */
#define WALK_STEP_SECONDS 1e-8
enum { LEAST_FULL_WALKS = 50, FIRST_WALKS = 8, WALKS_PER_TWIN = 4 };
enum { DRIFT_DEPTH = 200, MOST_IDLE_STEPS = 32 };
#define CENSUS_DEVIATIONS 3.0
#define CENSUS_MARGIN 4.0 /* by which a graph must seem to fit, for the census to stop early */

#define INDUCTION_STATE_BYTES 700.0 /* the moments of a call, apart from their digits */

#endif
