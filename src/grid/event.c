#include "grid/event.h"

#include "grid/tuning.h"
#include "model/edit.h"
#include "number/event.h"
#include "plan/solve.h"

static bool may_gain(const struct node *root) {
    const struct node *result = root;
    while (result->kind == NODE_LET || (result->kind == NODE_CALL && is_bounded(result)))
        result = result->kind == NODE_LET ? result->operands[1] : result->definition->body;
    const bool is_truth =
        result->kind == NODE_CHAIN && result->links[result->count - 1].op >= OP_AND;
    return is_bounded(root) && dice_is_numeric(root) && !is_truth;
}

/* A total is that of the whole roll, so it is given up only for much work. */
static bool is_costly(const struct model *model, enum need need, dice_context *context) {
    struct cost least;
    return dice_forecast(&least, model, need, context) ? least.seconds > COSTLY_TOTAL_SECONDS
                                                       : context->status == DICE_OVER_LIMIT;
}

static const struct node *number_node(struct model *model, const mpq_t number) {
    const struct node shape = dice_shape_of_number(number, model->root->at);
    return dice_model_add(model, &shape);
}

/* Two ends are one comparison too, of the distance from their middle. */
static const struct node *test_of(struct model *model, const struct number_range *range) {
    const struct node *roll = model->root;
    if (!range->has_high)
        return dice_model_pair(model, roll, range->excludes_low ? OP_GREATER : OP_AT_LEAST,
                               number_node(model, range->low));
    if (!range->has_low || mpq_equal(range->low, range->high))
        return dice_model_pair(model, roll,
                               range->has_low         ? OP_EQUAL
                               : range->excludes_high ? OP_LESS
                                                      : OP_AT_MOST,
                               number_node(model, range->high));
    mpq_t middle, radius;
    mpq_inits(middle, radius, NULL);
    mpq_sub(radius, range->high, range->low);
    mpq_div_2exp(radius, radius, 1);
    mpq_add(middle, range->low, radius);
    const struct node *gap = dice_model_pair(model, roll, OP_SUBTRACT, number_node(model, middle));
    const struct node *size =
        dice_model_add(model, &(struct node){.kind = NODE_ABS, .at = roll->at, OPERANDS(gap)});
    const struct node *test = dice_model_pair(model, size, OP_AT_MOST, number_node(model, radius));
    mpq_clears(middle, radius, NULL);
    return test;
}

static bool has_test(const struct number_range *range) {
    return range->has_low != range->has_high ||
           (range->has_low && !range->excludes_low && !range->excludes_high);
}

bool dice_grid_model_to_solve(struct model **model, const struct grid *grid, size_t index,
                              enum need need, dice_context *context) {
    if (!dice_grid_model(model, grid, index, context))
        return false;
    struct model *whole = *model;
    if (!grid->event || !has_test(grid->event) || need == NEED_COUNTS || !may_gain(whole->root) ||
        whole->root->depth + 3 > MAX_MODEL_DEPTH || dice_needs_no_table(whole, context) ||
        (grid->shows_totals && !is_costly(whole, need, context)))
        return true;
    *model = dice_model_derive(whole);
    (*model)->root = test_of(*model, grid->event);
    (*model)->is_event = true;
    dice_model_free(whole);
    return true;
}
