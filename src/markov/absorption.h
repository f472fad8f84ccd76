/* Where the runs of a graph end, if no step adds to the outcome and nothing is chosen. */
#ifndef DICE_MARKOV_ABSORPTION_H
#define DICE_MARKOV_ABSORPTION_H

#include "markov/means.h"

/* The rounded chances of the outcomes, as boxes, and the chance that a run is not discarded, in one
 * pass from the start forward. It needs no chain, and so a small part of a chain's time and memory.
 * Unsuited if a component is large or has no way out, or if the bits are too many. */
enum attempt dice_absorption(struct dist **boxes, mpq_t kept, struct means *means, uint32_t start,
                             uint64_t bits);

#endif
