#include "model/linearity.h"

#include "model/affine.h"
#include "model/edit.h"

struct spreader {
    struct model *model;
    const struct node *let;
};

static const struct node *spread(const struct node *node, void *data);

/* Whether the node adds up something that it reads of a sample or a throw, for each value of a
 * fixed throw. */
static bool sums_over_places(const struct node *node, const struct node *let) {
    return node->kind == NODE_TOTAL && !node->random && node->need_count == 1 &&
           node->operands[0]->kind == NODE_EACH &&
           node->operands[0]->operands[0]->need_count == 0 && is_read_in_place(let->operands[0]);
}

/* Such a sum has the mean of one term, chosen at random, times the number of terms. */
static const struct node *spread_over_each(const struct node *each, struct spreader *spreader) {
    struct model *model = spreader->model;
    const char *at = each->at;
    const struct node *throw = each->operands[0];
    const struct node *count =
        dice_model_add(model, &(struct node){.kind = NODE_COUNT, .at = at, OPERANDS(throw)});
    const struct node *draw = dice_model_add(
        model, &(struct node){
                   .kind = NODE_DRAW, .at = at, OPERANDS(throw, dice_model_number(model, 1, at))});
    const struct node *one =
        dice_model_add(model, &(struct node){.kind = NODE_TOTAL, .at = at, OPERANDS(draw)});
    const struct node *term =
        dice_model_let(model, each->slot, one, spread(each->operands[1], spreader));
    return dice_model_add(
        model,
        &(struct node){.kind = NODE_IF,
                       .at = at,
                       OPERANDS(count, dice_model_pair(model, count, OP_MULTIPLY, term), count)});
}

/* Gives each term its own copy of the let. */
static const struct node *spread(const struct node *node, void *data) {
    struct spreader *spreader = data;
    struct model *model = spreader->model;
    const struct node *let = spreader->let;
    if (!needs_slot(node, let->slot))
        return node;
    if (sums_over_places(node, let))
        return spread_over_each(node->operands[0], spreader);
    if (!dice_is_linear_in(node, let->slot) ||
        model->node_count > model->base->node_count + MOST_REWRITE_VISITS)
        return dice_with_operand(model, let, 1, node);
    return dice_mapped(model, node, spread, spreader);
}

static const struct node *mean_of_factor(const struct node *factor, void *model) {
    return factor->recursive || !factor->random
               ? factor
               : dice_model_add(model, &(struct node){.kind = NODE_MOMENT,
                                                      .at = factor->at,
                                                      OPERANDS(factor),
                                                      .order = 1});
}

/* `d6 * f(1)` and `10#f(1)` have the means of multiples of the call, which need no table of it. */
static const struct node *scaled_call(struct model *model, const struct node *node) {
    const struct node *copies = node->kind == NODE_TOTAL ? node->operands[0] : node;
    if (copies->kind == NODE_COPIES && copies != node && copies->operands[0]->kind == NODE_NUMBER &&
        copies->operands[0]->number > 0 && copies->operands[1]->kind == NODE_CALL &&
        dice_is_numeric(copies->operands[1]))
        return dice_model_pair(model, copies->operands[0], OP_MULTIPLY, copies->operands[1]);
    size_t calls = 0;
    bool multiplies = node->kind == NODE_CHAIN;
    for (size_t i = 0; multiplies && i < node->count; i++) {
        const struct node *factor = node->operands[i];
        calls += factor->recursive;
        multiplies = (i == 0 || node->links[i].op == OP_MULTIPLY) &&
                     (factor->recursive || (is_bounded(factor) && dice_is_numeric(factor)));
    }
    return multiplies && calls == 1 ? dice_mapped(model, node, mean_of_factor, model) : node;
}

static const struct node *spread_lets(const struct node *node, void *model) {
    if (node->conditional || !node->random)
        return node;
    if (node->recursive)
        return is_sum(node) ? dice_mapped(model, node, spread_lets, model)
                            : scaled_call(model, node);
    if (node->kind != NODE_LET)
        return is_sum(node) ? dice_mapped(model, node, spread_lets, model) : node;
    const struct node *body = spread_lets(node->operands[1], model);
    return needs_slot(body, node->slot) ? spread(body, &(struct spreader){model, node})
                                        : dice_with_operand(model, node, 1, body);
}

const struct node *dice_with_same_mean(struct model *model, const struct node *node) {
    return spread_lets(node, model);
}
