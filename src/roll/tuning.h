/* Where one method gives way to another. No result depends on these.
 * Times are for one x86-64 core; `make bench PARTS=size` times the jobs that they estimate. */
#ifndef DICE_ROLL_TUNING_H
#define DICE_ROLL_TUNING_H

/* Measured: the quickest enclosure of a chance. Cheaper counts need no comparison with it. */
#define LEAST_ENCLOSURE_SECONDS 2e-4

/* A choice: the least that a question takes, however simple. */
#define QUESTION_SECONDS 1e-6

/* A choice: past this, a fair sum always asks its lazy twin. */
#define LONG_COUNT_SECONDS 1e3

/* A choice: below this a table is made at once, and a fair sum is streamed. It is about the time
 * that the command takes to start. */
#define SMALL_TABLE_SECONDS 1e-3

/* Measured: the tails that a quantile takes. A table is worth as many questions. */
enum { TYPICAL_QUESTIONS = 4 };

/* The bits of 15 digits, by which a roll that does not yet know its question weighs its methods. */
enum { DEFAULT_BITS = 120 };

/* Choices: the longest search for the points of a contour, and for a mode. Past them the dice are
 * so uneven that only counts will do. */
#define CONTOUR_PATIENCE 0.3
#define MODE_PATIENCE 3.0

/* A choice: a chance that is this far below its neighbours is left to counts. */
enum { MOST_LOST_BITS = 20000 };

/* Choices: a block of rows fits in a second-level cache, and still pays for the tail that starts
 * it. */
enum { BLOCK_ROWS = 8192 };
#define BLOCK_BYTES 2e7

/* A choice: the most values of its coarse part that one sum of a split roll may involve,
 * and the same over all the splits of its parts, which is about a second of questions. */
enum { MOST_PIECES = 64, MOST_NESTED_PIECES = 2048 };

/* ---- statistics.c ---- */

/* From here on, the gcds of a table's exact moment take milliseconds. */
#define LONG_TOTAL_BITS 2e4

#endif
