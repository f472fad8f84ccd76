/* `X --sum 9..` is solved as `X >= 9`, which may need no table of X. */
#ifndef DICE_GRID_EVENT_H
#define DICE_GRID_EVENT_H

#include "grid/grid.h"

/* As dice_grid_model(), but the model `is_event` if the grid has an event and that may be quicker.
 */
bool dice_grid_model_to_solve(struct model **model, const struct grid *grid, size_t index,
                              enum need need, dice_context *context);

#endif
