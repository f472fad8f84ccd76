/* Copies of a body, with other names or known numbers in place of some of its own. */
#ifndef DICE_MODEL_COPY_H
#define DICE_MODEL_COPY_H

#include "model/edit.h"

#define WHOLE_VALUE SIZE_MAX

struct copier {
    struct model *model;
    size_t nodes; /* how many more it may copy */
    /* Calls of this are written out too, as far as known numbers lead; or NULL. */
    const struct definition *unrolled;
};

/* The part of a named tuple that a pattern or a plain index takes, from 0; or WHOLE_VALUE. */
size_t dice_part_taken(const struct node *node);

/* A let gets a new slot, since one copy may later move into another. NULL if that cannot be done.
 */
const struct node *dice_copy(struct copier *copier, const struct node *node);

/* The same, within a let for each operand of a call, whose parameters start at `slot`, or for each
 * part of the tuple in `slot`. */
const struct node *dice_copy_with(struct copier *copier, const struct node *operands_of,
                                  size_t slot, const struct node *body);

#endif
