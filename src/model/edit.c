#include "model/edit.h"

#include <assert.h>

#include "base/integer.h"
#include "base/memory.h"

bool dice_is_rolled_once(const struct node *node, size_t operand) {
    switch (node->kind) {
    case NODE_CHAIN:
    case NODE_NEGATE:
    case NODE_NOT:
    case NODE_ABS:
    case NODE_TUPLE:
    case NODE_GROUP:
    case NODE_POOL:
    case NODE_WITHOUT:
    case NODE_LET:
    case NODE_MATCHES:
    case NODE_SHUFFLE:
        return true;
    case NODE_IF:
    case NODE_COPIES:
    case NODE_DRAW:
        return operand == 0;
    default:
        return operand == 0 && (is_form(node) || is_reading(node) || reads_tuple(node));
    }
}

const struct node *dice_with_operands(struct model *model, const struct node *node,
                                      const struct node **operands) {
    if (node->count == 0 ||
        memcmp(operands, node->operands, node->count * sizeof(struct node *)) == 0)
        return node;
    struct node shape = *node;
    shape.operands = operands;
    shape.needs = NULL;
    shape.need_count = 0;
    shape.random = shape.conditional = shape.recursive = shape.chooses = shape.explodes =
        shape.waits = false;
    if (node->kind == NODE_CHAIN)
        shape.links = memcpy(dice_resize(NULL, node->count, sizeof *node->links), node->links,
                             node->count * sizeof *node->links);
    return dice_model_add(model, &shape);
}

const struct node **dice_operands_of(const struct node *node) {
    const struct node **operands = dice_resize(NULL, node->count, sizeof(struct node *));
    for (size_t i = 0; i < node->count; i++)
        operands[i] = node->operands[i];
    return operands;
}

const struct node *dice_with_operand(struct model *model, const struct node *node, size_t index,
                                     const struct node *operand) {
    const struct node **operands = dice_operands_of(node);
    operands[index] = operand;
    node = dice_with_operands(model, node, operands);
    dice_free(operands);
    return node;
}

const struct node *dice_mapped(struct model *model, const struct node *node, rewrite_fn *rewrite,
                               void *data) {
    const struct node **operands = dice_operands_of(node);
    bool ok = true;
    for (size_t i = 0; ok && i < node->count; i++)
        ok = (operands[i] = rewrite(operands[i], data)) != NULL;
    node = ok ? dice_with_operands(model, node, operands) : NULL;
    dice_free(operands);
    return node;
}

struct substitution {
    struct model *model;
    size_t slot, to;
    const struct node *value;    /* or NULL, for the name of `to` */
    const struct node **results; /* by node id, since definitions may share a node many times */
};

static const struct node *substitute(const struct substitution *change, const struct node *node) {
    if (!needs_slot(node, change->slot))
        return node;
    if (node->kind == NODE_VARIABLE)
        return change->value ? change->value : dice_model_variable(change->model, change->to, node);
    const struct node **result = &change->results[node->id];
    if (*result)
        return *result;
    const size_t filled = slot_filled_by(node);
    const bool hides =
        filled == change->slot || (change->value && needs_slot(change->value, filled));
    const struct node **operands = dice_operands_of(node);
    for (size_t i = 0; i < node->count - hides; i++)
        operands[i] = substitute(change, operands[i]);
    *result = dice_with_operands(change->model, node, operands);
    dice_free(operands);
    return *result;
}

static const struct node *substituted(struct substitution change, const struct node *node) {
    if (!needs_slot(node, change.slot))
        return node;
    change.results = dice_alloc(change.model->node_count, sizeof(struct node *));
    node = substitute(&change, node);
    dice_free(change.results);
    return node;
}

const struct node *dice_substituted(struct model *model, const struct node *node, size_t slot,
                                    const struct node *value) {
    return substituted((struct substitution){model, slot, .value = value}, node);
}

const struct node *dice_renamed(struct model *model, const struct node *node, size_t slot,
                                size_t to) {
    return substituted((struct substitution){model, slot, .to = to}, node);
}

const struct node *dice_model_variable(struct model *model, size_t slot, const struct node *like) {
    return dice_model_add(model, &(struct node){.kind = NODE_VARIABLE,
                                                .at = like->at,
                                                .is_throw = like->is_throw,
                                                .numeric = dice_is_numeric(like),
                                                .slot = slot});
}

const struct node *dice_model_new_name(struct model *model, const char *at) {
    return dice_model_add(
        model, &(struct node){.kind = NODE_VARIABLE, .at = at, .slot = model->slot_count++});
}

const struct node *dice_model_let(struct model *model, size_t slot, const struct node *value,
                                  const struct node *body) {
    return dice_model_add(
        model,
        &(struct node){.kind = NODE_LET, .at = value->at, OPERANDS(value, body), .slot = slot});
}

const struct node *dice_model_number(struct model *model, int64_t number, const char *at) {
    return dice_model_add(model, &(struct node){.kind = NODE_NUMBER, .at = at, .number = number});
}

struct node dice_shape_of_number(const mpq_t number, const char *at) {
    if (is_whole(number) && fits_i64(mpq_numref(number)))
        return (struct node){.kind = NODE_NUMBER, .at = at, .number = get_i64(mpq_numref(number))};
    struct node shape = {.kind = NODE_FRACTION, .at = at};
    mpq_init(shape.fraction);
    mpq_set(shape.fraction, number);
    return shape;
}

void dice_append(struct links *chain, struct link link, const struct node *operand) {
    chain->operands = dice_reserve(chain->operands, chain->count + 1, sizeof(struct node *));
    chain->links = dice_reserve(chain->links, chain->count + 1, sizeof link);
    chain->links[chain->count] = link;
    chain->operands[chain->count++] = operand;
}

void dice_append_term(struct model *model, struct links *sum, struct link link,
                      const struct node *term) {
    if (sum->count == 0 && link.op == OP_SUBTRACT)
        dice_append(sum, (struct link){OP_ADD, link.at}, dice_model_number(model, 0, link.at));
    dice_append(sum, link, term);
}

void dice_append_terms(struct links *chain, const struct node *node, enum operation op) {
    for (size_t i = 0; is_sum(node) && i < node->count; i++)
        dice_append(chain,
                    (struct link){i == 0 || node->links[i].op == OP_ADD ? op
                                  : op == OP_ADD                        ? OP_SUBTRACT
                                                                        : OP_ADD,
                                  node->operands[i]->at},
                    node->operands[i]);
    if (!is_sum(node))
        dice_append(chain, (struct link){op, node->at}, node);
}

struct links dice_terms_of_difference(const struct node *comparison) {
    struct links terms = {0};
    dice_append_terms(&terms, comparison->operands[0], OP_ADD);
    dice_append_terms(&terms, comparison->operands[1], OP_SUBTRACT);
    return terms;
}

const struct node *dice_model_chain(struct model *model, struct links chain) {
    assert(chain.count > 0);
    const struct node *node = chain.operands[0];
    if (chain.count > 1)
        node = dice_model_add(model, &(struct node){.kind = NODE_CHAIN,
                                                    .at = node->at,
                                                    .operands = chain.operands,
                                                    .count = chain.count,
                                                    .links = chain.links});
    else
        dice_free(chain.links);
    dice_free(chain.operands);
    return node;
}

const struct node *dice_model_pair(struct model *model, const struct node *a, enum operation op,
                                   const struct node *b) {
    struct links both = {0};
    dice_append(&both, (struct link){OP_ADD, a->at}, a);
    dice_append(&both, (struct link){op, b->at}, b);
    return dice_model_chain(model, both);
}
