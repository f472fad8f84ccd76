/* A roll that only compares something with a constant, as those two. */
#ifndef DICE_MODEL_THRESHOLD_H
#define DICE_MODEL_THRESHOLD_H

#include "model/model.h"

/* The roll is `model->root op constant`. */
struct threshold {
    const struct model *model; /* for dice_model_free(); NULL for any other roll */
    enum operation op;
    const struct node *constant; /* of that model */
};

/* It looks through lets, and calls with literal arguments. The new model has no notes. */
struct threshold dice_threshold_of(const struct model *model);

#endif
