#include "model/comparisons.h"

#include "base/memory.h"
#include "model/edit.h"
#include "model/structure.h"

enum { MOST_VISITS_FOR_A_NAME = 200 };

const struct node *dice_as_extreme(struct model *model, const struct node *node) {
    if (node->kind != NODE_IF || node->random || !is_comparing(node->operands[0]))
        return node;
    const struct node *const *sides = node->operands[0]->operands;
    const struct link link = node->operands[0]->links[1];
    for (size_t taken = 0; taken < 2 && link.op != OP_EQUAL && link.op != OP_UNEQUAL; taken++) {
        if (!dice_same_structure(sides[taken], node->operands[1]) ||
            !dice_same_structure(sides[!taken], node->operands[2]) || !dice_is_numeric(node))
            continue;
        const bool greater = dice_compares(1, link.op, 0) == (taken == 0);
        return dice_model_pair(model, sides[0], greater ? OP_MAX : OP_MIN, sides[1]);
    }
    return node;
}

/* The terms that pass the test go to the right, and all others to the left. False if either side
 * would have none. */
static bool sort_terms(const struct node *sides[2], const struct node *comparison,
                       bool (*goes_right)(const struct node *term), struct model *model) {
    const struct links terms = dice_terms_of_difference(comparison);
    struct links sums[2] = {{0}, {0}};
    for (size_t i = 0; i < terms.count; i++) {
        const bool right = goes_right(terms.operands[i]);
        const enum operation op = (terms.links[i].op == OP_ADD) != right ? OP_ADD : OP_SUBTRACT;
        dice_append_term(model, &sums[right], (struct link){op, terms.links[i].at},
                         terms.operands[i]);
    }
    dice_free(terms.operands);
    dice_free(terms.links);
    for (size_t i = 0; i < 2; i++)
        sides[i] = sums[i].count > 0 ? dice_model_chain(model, sums[i]) : NULL;
    return sides[0] && sides[1];
}

struct isolation {
    struct model *model;
    size_t slot, visits;
};

static bool is_fixed(const struct node *term) {
    return !term->random;
}

/* Whether it is a sum whose terms that need the slot are all fixed, and which rolls others. */
static bool shifts_rolls(const struct node *sum, size_t slot) {
    bool shifts = is_sum(sum) && sum->random && needs_slot(sum, slot) && is_bounded(sum);
    for (size_t i = 0; shifts && i < sum->count; i++)
        shifts = dice_is_numeric(sum->operands[i]) &&
                 !(sum->operands[i]->random && needs_slot(sum->operands[i], slot));
    return shifts;
}

static const struct node *isolated(const struct node *node, void *data) {
    struct isolation *isolation = data;
    if (!node->random || !needs_slot(node, isolation->slot) ||
        ++isolation->visits > MOST_VISITS_FOR_A_NAME)
        return node;
    for (size_t i = 0; i < 2 && is_comparing(node); i++) {
        const struct node *other = node->operands[!i];
        const struct node *sides[2];
        if (shifts_rolls(node->operands[i], isolation->slot) && !other->random &&
            dice_is_numeric(other) && sort_terms(sides, node, is_fixed, isolation->model))
            return dice_with_operands(isolation->model, node, sides);
    }
    return dice_mapped(isolation->model, node, isolated, isolation);
}

const struct node *dice_isolate_rolls(struct model *model, const struct node *node, size_t slot) {
    return isolated(node, &(struct isolation){model, slot, 0});
}

static const struct node *compared_in(struct threshold *threshold, const struct node *node,
                                      struct model *model) {
    const struct node *sides[2];
    if (is_comparing(node) && sort_terms(sides, node, is_constant_node, model)) {
        threshold->op = node->links[1].op;
        threshold->constant = sides[1];
        return sides[0];
    }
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
