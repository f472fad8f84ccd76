/* If each marked name is made greater by its mark times c, the value of a node is greater by its
 * slope times c, and nothing else changes. */
#ifndef DICE_MODEL_SLOPE_H
#define DICE_MODEL_SLOPE_H

#include "model/marks.h"

#define NO_SLOPE INT64_MIN
#define ANY_SLOPE INT64_MAX /* that of a call, until the definition's is known */

enum { STEEPEST = 1000 }; /* any other slope is at most this in size */

struct slope_trial {
    size_t visits; /* how many more nodes it may look at */
    /* For an induction on the calls of a definition: the slope that it is assumed to have in one
     * parameter. The definition may be NULL. */
    const struct definition *definition;
    size_t parameter;
    int64_t slope;
};

int64_t dice_slope_of(const struct node *node, const struct marks *names,
                      struct slope_trial *trial);

#endif
