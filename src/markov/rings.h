/* The levels of rows.c in pairs of doubles, for a chain with short slacks, whose steps with none
 * form no cycle but single steps. Each state has a ring with a cell for each level that a step into
 * it can reach, so a step looks nothing up. */
#ifndef DICE_MARKOV_RINGS_H
#define DICE_MARKOV_RINGS_H

#include "markov/flow.h"

/* The most bits that rings are asked for. The rest of a pair is for the roundings that add up. */
enum { RING_BITS = 80 };

struct rings;

/* The flow's partition is by the steps with no slack. The whole chance starts at level 0. */
enum attempt dice_rings_new(struct rings **result, const struct classification *classes,
                            const uint64_t *slacks, struct flow *flow);
void dice_rings_free(struct rings *rings);

bool dice_rings_are_empty(const struct rings *rings);

/* Finishes the least level that holds anything, and gives the mass that ends there. */
bool dice_rings_finish_level(uint64_t *level, struct mass *ended, struct rings *rings);

/* Gives that level, and all that the rings hold. */
void dice_rings_add_up(uint64_t *level, struct mass *rest, struct rings *rings);

/* Each mass that has been given is within a factor of exp(this) of the true one. */
double dice_rings_error(const struct rings *rings);

#endif
