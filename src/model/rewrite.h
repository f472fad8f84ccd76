/* Puts a roll into a form in which its phrasing does not decide the method. */
#ifndef DICE_MODEL_REWRITE_H
#define DICE_MODEL_REWRITE_H

#include "model/model.h"

/* Each of these returns a model that shares nodes with the given one, for dice_model_free(). */

/* The same distribution, though not always the same number of equally likely throws. A `let` moves
 * down to its uses and is inlined if it has one, and two names that are only ever added or
 * subtracted become one. */
const struct model *dice_model_simplified(const struct model *model);

/* The same, in the form that suits its moments. */
const struct model *dice_model_for_moments(const struct model *model);

/* A roll with only the same mean, in which the terms of a sum share no name. */
const struct model *dice_model_for_mean(const struct model *model);

#endif
