/* The planner: from a model and what is asked of it, to a roll that can answer that. */
#ifndef DICE_PLAN_SOLVE_H
#define DICE_PLAN_SOLVE_H

#include "plan/estimate.h"
#include "roll/roll.h"

struct roll_plan {
    const struct model *model; /* as it has been rewritten */
    enum need need;
    const struct root_method *method;
    struct plan root;
};

/* Computes no answer, and checks no limit. It needs dice_roll_plan_free() even after a failure. */
bool dice_plan_roll(struct roll_plan *plan, const struct model *model, enum need need,
                    enum purpose purpose, dice_context *context);
void dice_roll_plan_free(struct roll_plan *plan);

/* Refuses at once a model that is sure to pass a limit. `least` is a lower bound on the work of
 * dice_solve(), and on the memory of its roll. */
bool dice_forecast(struct cost *least, const struct model *model, enum need need,
                   dice_context *context);

/* Whether its roll is one that answers for any range without a table. It leaves errors to a plan.
 */
bool dice_needs_no_table(const struct model *model, dice_context *context);

/* Plans the roll, and runs the plan. The roll takes copies of the model's text, label and notes. In
 * a public call, the work is added to the context's `used`; whoever keeps the roll adds
 * dice_roll_bytes() for as long as it does. */
bool dice_solve(dice_roll **roll, const struct model *model, enum need need, dice_context *context);

/* Gives those copies to a roll that was made in another way. */
void dice_name_roll(dice_roll *roll, const struct model *model);

#endif
