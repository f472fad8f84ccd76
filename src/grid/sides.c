#include "grid/sides.h"

#include "eval/evaluator.h"
#include "grid/tuning.h"
#include "model/comparisons.h"
#include "number/decimal.h"
#include "plan/methods.h"
#include "plan/solve.h"
#include "roll/huge.h"
#include "roll/query.h"

enum { LONGEST_KEY = 4000 };

struct shared_side {
    dice_roll *roll;       /* or NULL */
    double rolls, seconds; /* that have been solved alone */
    double tried_at;       /* those seconds, when solving the side last failed */
};

void dice_shared_sides_free(struct shared_sides *sides) {
    for (size_t i = 0; i < sides->map.keys.count; i++)
        dice_roll_free(((struct shared_side *)sides->map.entries[i])->roll);
    dice_structure_map_free(&sides->map);
}

void dice_note_solved_alone(struct shared_sides *sides, double seconds) {
    sides->costliest = fmax(sides->costliest, seconds);
    if (sides->last) {
        sides->last->rolls++;
        sides->last->seconds += seconds;
    }
}

/* NULL if there is no room for it. */
static struct shared_side *find_side(struct shared_sides *sides, const struct node *side,
                                     size_t formula, const dice_context *context) {
    struct structure key = {.longest = LONGEST_KEY};
    const bool whole = sides->map.keys.bytes < SIDES_SHARE * context->limits.memory &&
                       dice_structure_put(&key, (int64_t)formula, 0) &&
                       dice_structure_put_node(&key, side);
    return dice_structure_entry(&sides->map, &key, whole, sizeof(struct shared_side));
}

/* The side may be far harder than its comparisons, so it gets the time of some of those to come. */
static bool try_side(struct shared_side *side, const struct model *model,
                     struct shared_sides *sides, const struct grid *grid, dice_context *context) {
    if (side->roll || side->seconds <= fmax(COSTLY_ROLL_SECONDS, TRIES_APART * side->tried_at) ||
        sides->bytes > SIDES_SHARE * context->limits.memory)
        return true;
    const double rolls = (double)grid_size(grid) / (double)sides->map.keys.count - side->rolls;
    struct work work;
    dice_work_open(&work, fmin(rolls / 2, ROLLS_FOR_SIDE) * side->seconds / side->rolls, context);
    const bool solved = dice_solve(&side->roll, model, NEED_DECIMALS, context);
    dice_work_close(&work);
    side->tried_at = side->seconds;
    sides->bytes += solved ? dice_roll_bytes(side->roll) : 0;
    return solved;
}

static bool value_of_constant(mpq_t number, struct threshold threshold, dice_context *context) {
    struct evaluator evaluator;
    dice_evaluator_init(&evaluator, threshold.model, dice_toolkit(), context);
    const bool ok = dice_fraction_of(number, threshold.constant, "this side", &evaluator);
    dice_evaluator_free(&evaluator);
    return ok;
}

/* Both are tried at once, since the roll alone may answer where a side with no counts cannot. */
static bool has_chances(const dice_roll *roll, dice_context *context) {
    struct row row;
    dice_row_init(&row, NULL);
    bool ok = true;
    for (int64_t sum = 0; ok && sum <= 1; sum++) {
        const struct event event = event_between(sum, sum);
        ok = dice_roll_chance(&row, roll, one_event(&event), dice_decimal_bits(context->precision),
                              context);
    }
    dice_row_clear(&row);
    return ok;
}

static enum attempt compare_side(dice_roll **roll, const dice_roll *side,
                                 struct threshold threshold, dice_context *context) {
    mpq_t number;
    mpq_init(number);
    const bool known = value_of_constant(number, threshold, context);
    *roll = known ? dice_roll_of_threshold(side, threshold.op, number) : NULL;
    mpq_clear(number);
    if (!*roll)
        return known ? ATTEMPT_UNSUITED : ATTEMPT_FAILED;
    if (dice_roll_has_total(side) || has_chances(*roll, context))
        return ATTEMPT_DONE;
    dice_roll_free(*roll);
    *roll = NULL;
    return ATTEMPT_FAILED;
}

enum attempt dice_solve_by_side(dice_roll **roll, struct shared_sides *sides,
                                const struct grid *grid, size_t index, dice_context *context) {
    struct model *model = NULL;
    sides->last = NULL;
    if ((sides->costliest > 0 && sides->costliest < COSTLY_ROLL_SECONDS) || grid_size(grid) == 1 ||
        !has_model(grid_formula(grid, index)) || !dice_grid_model(&model, grid, index, context))
        return ATTEMPT_UNSUITED;
    const struct threshold threshold =
        model->root->conditional ? (struct threshold){0} : dice_threshold_of(model);
    struct shared_side *side = threshold.model ? find_side(sides, threshold.model->root,
                                                           index % grid->formula_count, context)
                                               : NULL;
    const enum attempt result =
        side && !try_side(side, threshold.model, sides, grid, context) ? ATTEMPT_FAILED
        : side && side->roll ? compare_side(roll, side->roll, threshold, context)
                             : ATTEMPT_UNSUITED;
    if (result == ATTEMPT_DONE) {
        dice_name_roll(*roll, model);
        context->used.memory += dice_roll_bytes(*roll);
    }
    sides->last = result == ATTEMPT_DONE ? NULL : side;
    dice_model_free(threshold.model);
    dice_model_free(model);
    return result == ATTEMPT_FAILED && context->status != DICE_CANCELLED ? ATTEMPT_UNSUITED
                                                                         : result;
}
