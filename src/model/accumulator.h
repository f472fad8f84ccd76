/* An accumulator is a parameter that a recursion only adds to, and reads only in the end. If it
 * gives n, then f(x, n) is n + f(x, 0), so n need not be part of any state. */
#ifndef DICE_MODEL_ACCUMULATOR_H
#define DICE_MODEL_ACCUMULATOR_H

#include "model/model.h"

/* A recursive definition without its accumulators. */
struct accumulation {
    const struct definition *definition; /* which is the first one if nothing changes */
    int64_t *slopes;                     /* by parameter: the multiple of it that is added */
    const struct node *end; /* what is made of the result, which is in `slot`; or NULL */
    size_t slot;
};

/* For the definition with this body in place of its own. The caller frees the slopes. */
struct accumulation dice_accumulation_of(struct model *model, const struct definition *definition,
                                         const struct node *body);

/* What a call of the first definition comes to. */
const struct node *dice_call_accumulating(struct model *model, const struct node *call,
                                          const struct accumulation *accumulation);

#endif
