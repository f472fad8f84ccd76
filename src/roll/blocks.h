/* A table of bounds, made a block at a time. Cumulative rows add up a block from one true tail, in
 * the direction that never subtracts. */
#ifndef DICE_ROLL_BLOCKS_H
#define DICE_ROLL_BLOCKS_H

#include "roll/lazy.h"
#include "roll/rows.h"
#include "sums/ratios.h"

/* A source's state starts with this. */
struct blocks {
    struct lazy_rows rows;
    struct row_plan plan;
    /* Sets the chances of consecutive sums on the lattice from `first`, with exactly 0 for those
     * that are impossible. It may lower `count`, but not to 0. */
    bool (*fill)(struct blocks *blocks, dice_context *context);

    int64_t first;
    size_t count, capacity;
    struct interval *chances;
    bool *possible;
};

/* `blocks` is from dice_alloc(), with `fill` set, and is freed with its rows. */
struct lazy_rows *dice_blocks_start(struct blocks *blocks, const struct row_plan *plan);

/* Bounds the chance of one event by a question to the roll. */
bool dice_blocks_ask(struct interval *chance, const struct blocks *blocks, struct event event,
                     dice_context *context);

/* Adds to the plan's cost what any blocks take, when each has about so many rows. */
void dice_blocks_plan(struct row_plan *plan, double length);

/* The most rows in a block. */
double dice_block_length(const struct row_plan *plan);

/* Takes the roll's whole table instead, at this cost, if that is better or bounds will not do. */
void dice_consider_table(struct row_plan *plan, struct cost table);

/* For a roll whose steps from its least sum have these ratios, which must outlive the rows. */
void dice_plan_ratio_rows(struct row_plan *plan);
struct lazy_rows *dice_start_ratio_rows(const struct row_plan *plan, struct ratios law);

#endif
