/* Rolls of a grid that compare one side with different numbers, as in a sweep of `100d6! >= t`.
 * Once a few have been costly, the side is solved as a roll, and the rest are its events. */
#ifndef DICE_GRID_SIDES_H
#define DICE_GRID_SIDES_H

#include "grid/grid.h"
#include "model/structure.h"

/* {0} has none. */
struct shared_sides {
    struct structure_map map;
    struct shared_side *last; /* of the roll last asked for, if that is left to be solved alone */
    double bytes;
    double costliest; /* of the rolls so far, in seconds */
};

void dice_shared_sides_free(struct shared_sides *sides);

/* A roll for chances and moments as decimals, to be released before the sides are freed. Unsuited
 * if it has to be solved alone, which also finds any error. */
enum attempt dice_solve_by_side(dice_roll **roll, struct shared_sides *sides,
                                const struct grid *grid, size_t index, dice_context *context);

/* What that one then took. */
void dice_note_solved_alone(struct shared_sides *sides, double seconds);

#endif
