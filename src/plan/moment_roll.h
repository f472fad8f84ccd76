/* A roll that has only its moments. */
#ifndef DICE_PLAN_MOMENT_ROLL_H
#define DICE_PLAN_MOMENT_ROLL_H

#include "eval/moments.h"
#include "roll/roll.h"

/* A roll with no text, which refuses every question but its moments up to `order`; and its ends, if
 * that is HIGHEST_ORDER. Something must be kept. */
dice_roll *dice_roll_of_moments(const struct moments *moments, unsigned order);

#endif
