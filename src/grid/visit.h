/* Solving all of a grid's rolls within one budget. */
#ifndef DICE_GRID_VISIT_H
#define DICE_GRID_VISIT_H

#include "grid/grid.h"

struct grid_visitor {
    /* What the visit will cost. NULL if the visitor keeps every roll, and releases it itself. */
    struct cost (*price)(const dice_roll *roll, void *data);
    bool (*visit)(dice_roll *roll, size_t index, void *data);
    /* In place of dice_grid_solve(), for a visitor that can do with the moments alone; or NULL. */
    bool (*solve)(dice_roll **roll, const struct grid *grid, size_t index, enum need need,
                  dice_context *context);
    bool asks_decimal; /* of one chance or moment, so the rolls may be those of sides.h */
    bool shows_totals; /* which those lack */
};

/* Forecasts, then solves and visits every roll, and shows their notes. The order is scattered, so
 * that the first few tell whether all can be afforded. */
bool dice_grid_visit(const struct grid *grid, enum need need, const struct grid_visitor *visitor,
                     void *data, dice_context *context);

#endif
