#include "model/accumulator.h"

#include "base/integer.h"
#include "base/memory.h"
#include "model/edit.h"
#include "model/kinds.h"
#include "model/marks.h"

/* If the parameter is made greater by c, the value of a node is greater by its slope times c, and
 * nothing else changes. */
#define NO_SLOPE INT64_MIN

enum { STEEPEST = 1000, MOST_VISITS_OF_RECURSION = 2000 };

struct trial {
    const struct definition *definition;
    size_t parameter;
    size_t visits;
};

static int64_t slope_of(const struct node *node, const struct marks *names, struct trial *trial);

static int64_t slope_of_sum(const struct node *sum, const struct marks *names,
                            struct trial *trial) {
    int64_t slope = 0;
    for (size_t i = 0; i < sum->count; i++) {
        const int64_t own = slope_of(sum->operands[i], names, trial);
        if (magnitude(own) > STEEPEST)
            return NO_SLOPE;
        slope += is_subtracted(sum, i) ? -own : own;
    }
    return slope;
}

/* By induction on the calls, the definition's own slope is 1. */
static int64_t slope_of_call(const struct node *call, const struct marks *names,
                             struct trial *trial) {
    if (call->definition != trial->definition)
        return NO_SLOPE;
    for (size_t i = 0; i < call->count; i++)
        if (i != trial->parameter && needs_marked(call->operands[i], names))
            return NO_SLOPE;
    return slope_of(call->operands[trial->parameter], names, trial);
}

static int64_t slope_of(const struct node *node, const struct marks *names, struct trial *trial) {
    if (!needs_marked(node, names))
        return 0;
    if (++trial->visits > MOST_VISITS_OF_RECURSION || node->is_throw)
        return NO_SLOPE;
    if (node->kind == NODE_NEGATE || is_sum(node))
        return slope_of_sum(node, names, trial);
    const struct node *const *operands = node->operands;
    switch (node->kind) {
    case NODE_VARIABLE:
        return mark_of(node->slot, names);
    case NODE_CALL:
        return slope_of_call(node, names, trial);
    case NODE_LET: {
        const struct marks own = {node->slot, slope_of(operands[0], names, trial), names};
        return own.mark == NO_SLOPE ? NO_SLOPE : slope_of(operands[1], &own, trial);
    }
    case NODE_IF: {
        const int64_t slope = slope_of(operands[1], names, trial);
        return !needs_marked(operands[0], names) && slope == slope_of(operands[2], names, trial)
                   ? slope
                   : NO_SLOPE;
    }
    case NODE_GIVEN:
        return needs_marked(operands[1], names) ? NO_SLOPE : slope_of(operands[0], names, trial);
    default:
        return NO_SLOPE;
    }
}

/* Whether the node is small, and calls no other definition of the same cycle. */
static bool calls_only_itself(const struct node *node, struct trial *trial) {
    if (!node->recursive)
        return true;
    bool only = ++trial->visits <= MOST_VISITS_OF_RECURSION &&
                (node->kind != NODE_CALL || node->definition == trial->definition ||
                 node->definition->cycle != trial->definition->cycle);
    for (size_t i = 0; only && i < node->count; i++)
        only = calls_only_itself(node->operands[i], trial);
    return only;
}

static bool gives_only_numbers(const struct model *model, const struct definition *definition,
                               size_t parameter) {
    struct kinds *kinds = dice_kinds_of(model);
    bool only = dice_has_only_numbers(&kinds[definition->body->id]);
    for (size_t i = 0; only && i < model->node_count; i++)
        if (model->nodes[i]->kind == NODE_VARIABLE &&
            model->nodes[i]->slot == definition->first_slot + parameter)
            only = !dice_has_values(&kinds[i]) || dice_has_only_numbers(&kinds[i]);
    dice_free(kinds);
    return only;
}

static bool is_accumulator(const struct model *model, const struct definition *definition,
                           size_t parameter) {
    const struct marks name = {definition->first_slot + parameter, 1, NULL};
    return slope_of(definition->body, &name, &(struct trial){definition, parameter, 0}) == 1 &&
           gives_only_numbers(model, definition, parameter);
}

/* A call of `to`, after a term for each argument that is `added`. */
static const struct node *call_with_zeros(struct model *model, const struct node *call,
                                          const struct definition *to, const bool *added) {
    const struct link add = {OP_ADD, call->at};
    const struct node **operands = dice_operands_of(call);
    struct links terms = {0};
    for (size_t i = 0; i < call->count; i++) {
        if (!added[i])
            continue;
        dice_append(&terms, add, operands[i]);
        operands[i] = dice_model_number(model, 0, operands[i]->at);
    }
    dice_append(&terms, add,
                dice_model_add(model, &(struct node){.kind = NODE_CALL,
                                                     .at = call->at,
                                                     .operands = operands,
                                                     .count = call->count,
                                                     .definition = to}));
    dice_free(operands);
    return dice_model_chain(model, terms);
}

/* `let t = X in t + f(0)`, which is what `f(n + X)` has become, is `X + f(0)`. */
static const struct node *without_name(struct model *model, const struct node *let) {
    const struct node *sum = let->operands[1];
    if (let->kind != NODE_LET || !is_sum(sum) || sum->operands[0]->kind != NODE_VARIABLE ||
        sum->operands[0]->slot != let->slot)
        return let;
    for (size_t i = 1; i < sum->count; i++)
        if (needs_slot(sum->operands[i], let->slot))
            return let;
    return dice_with_operand(model, sum, 0, let->operands[0]);
}

static const struct node *redirected(struct model *model, const struct node *node,
                                     const struct definition *from, const struct definition *to,
                                     const bool *added) {
    if (node->kind == NODE_CALL && node->definition == from)
        return call_with_zeros(model, node, to, added);
    if (!node->recursive || node->count == 0)
        return node;
    const struct node **operands = dice_operands_of(node);
    for (size_t i = 0; i < node->count; i++)
        operands[i] = redirected(model, operands[i], from, to, added);
    node = dice_with_operands(model, node, operands);
    dice_free(operands);
    return node->kind == NODE_LET ? without_name(model, node) : node;
}

const struct definition *dice_without_accumulators(struct model *model,
                                                   const struct definition *definition) {
    const struct node *body = definition->body;
    if (body->chooses || !calls_only_itself(body, &(struct trial){.definition = definition}))
        return definition;
    bool *added = dice_alloc(definition->parameter_count, sizeof *added);
    for (size_t i = 0; i < definition->parameter_count; i++) {
        added[i] = is_accumulator(model->base, definition, i);
        if (added[i])
            body = dice_substituted(model, body, definition->first_slot + i,
                                    dice_model_number(model, 0, body->at));
    }
    if (body != definition->body) {
        /* Its calls take their flags from the body that it has at first. */
        struct definition *plain = dice_model_redefine(model, definition, definition->body);
        plain->body = redirected(model, body, definition, plain, added);
        definition = plain;
    }
    dice_free(added);
    return definition;
}

const struct node *dice_add_accumulators(struct model *model, const struct node *call,
                                         const struct definition *definition) {
    const struct definition *old = call->definition;
    if (definition == old)
        return call;
    bool *added = dice_alloc(call->count, sizeof *added);
    for (size_t i = 0; i < call->count; i++)
        added[i] = needs_slot(old->body, old->first_slot + i) &&
                   !needs_slot(definition->body, old->first_slot + i);
    call = call_with_zeros(model, call, definition, added);
    dice_free(added);
    return call;
}
