#include "model/threshold.h"

#include "base/memory.h"
#include "model/edit.h"

/* The constant terms go to the right, and all others to the left. */
static const struct node *split(struct threshold *threshold, const struct node *comparison,
                                struct model *model) {
    const struct links terms = dice_terms_of_difference(comparison);
    struct links sides[2] = {{0}, {0}};
    for (size_t i = 0; i < terms.count; i++) {
        const bool right = is_constant_node(terms.operands[i]);
        const enum operation op = (terms.links[i].op == OP_ADD) != right ? OP_ADD : OP_SUBTRACT;
        dice_append_term(model, &sides[right], (struct link){op, terms.links[i].at},
                         terms.operands[i]);
    }
    dice_free(terms.operands);
    dice_free(terms.links);
    threshold->op = comparison->links[1].op;
    threshold->constant = sides[1].count > 0 ? dice_model_chain(model, sides[1]) : NULL;
    const struct node *left = sides[0].count > 0 ? dice_model_chain(model, sides[0]) : NULL;
    return threshold->constant ? left : NULL;
}

static const struct node *compared_in(struct threshold *threshold, const struct node *node,
                                      struct model *model) {
    if (is_comparing(node))
        return split(threshold, node, model);
    if (node->kind == NODE_LET) {
        const struct node *body = compared_in(threshold, node->operands[1], model);
        return body ? dice_with_operand(model, node, 1, body) : NULL;
    }
    if (node->kind != NODE_CALL || node->definition->cycle)
        return NULL;
    const struct node *body = node->definition->body;
    for (size_t i = 0; i < node->count; i++)
        if (is_literal_node(node->operands[i]))
            body =
                dice_substituted(model, body, node->definition->first_slot + i, node->operands[i]);
    return body->need_count == 0 ? compared_in(threshold, body, model) : NULL;
}

struct threshold dice_threshold_of(const struct model *model) {
    struct model *derived = dice_model_derive(model);
    struct threshold threshold = {.model = derived};
    derived->notes = NULL;
    derived->root = compared_in(&threshold, model->root, derived);
    if (derived->root)
        return threshold;
    dice_model_free(derived);
    return (struct threshold){0};
}
