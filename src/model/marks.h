/* For an analysis that follows one name through the lets below it: a number for each name that is
 * in scope, such as its degree. Any other has the mark 0. */
#ifndef DICE_MODEL_MARKS_H
#define DICE_MODEL_MARKS_H

#include "model/model.h"

struct marks {
    size_t slot;
    int64_t mark;
    const struct marks *outer;
};

static inline int64_t mark_of(size_t slot, const struct marks *marks) {
    while (marks && marks->slot != slot)
        marks = marks->outer;
    return marks ? marks->mark : 0;
}

static inline bool needs_marked(const struct node *node, const struct marks *marks) {
    for (size_t i = 0; i < node->need_count; i++)
        if (mark_of(node->needs[i], marks) != 0)
            return true;
    return false;
}

#endif
