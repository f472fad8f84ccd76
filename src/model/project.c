#include "model/project.h"

#include "base/memory.h"
#include "model/edit.h"
#include "model/kinds.h"

/* ---- The parts of a tuple. ----
 *
 * The projection moves down to where the tuple is made, so that the other parts are not rolled. */

struct projection {
    struct model *model;
    size_t length;
    size_t parts[2], count;
    const struct node **results; /* by node id, since definitions may share a node many times */
};

static const struct node *sum(struct model *model, const struct node *a, const struct node *b) {
    return a ? dice_model_pair(model, a, OP_ADD, b) : b;
}

/* Names the tuple, or the throw that it sorts, and reads that. */
static const struct node *by_name(const struct node *node, struct projection *projection) {
    struct model *model = projection->model;
    const bool ranks = node->kind == NODE_SORTED;
    const struct node *value = ranks ? node->operands[0] : node;
    const size_t slot = model->slot_count++;
    const struct node *name = dice_model_add(
        model, &(struct node){NODE_VARIABLE, .at = node->at, .is_throw = ranks, .slot = slot});
    const struct node *body = NULL;
    for (size_t i = 0; i < projection->count; i++) {
        const size_t part = projection->parts[i];
        body = sum(
            model, body,
            ranks ? dice_model_add(
                        model,
                        &(struct node){
                            NODE_NTH, .at = node->at,
                            OPERANDS(name, dice_model_number(model, (int64_t)part + 1, node->at))})
                  : dice_model_add(model, &(struct node){NODE_PART, .at = node->at, OPERANDS(name),
                                                         .part = {part, projection->length}}));
    }
    return dice_model_let(model, slot, value, body);
}

/* Whether each part is an operand that can be rolled without the others. */
static bool lists_parts(const struct node *node, size_t length) {
    const struct node *count = node->kind == NODE_SEQUENCE ? node->operands[0] : NULL;
    return !node->conditional &&
           (count ? count->kind == NODE_NUMBER && (uint64_t)count->number == length
                  : node->kind == NODE_TUPLE && node->count == length);
}

static const struct node *project(const struct node *node, struct projection *projection) {
    struct model *model = projection->model;
    const struct node **result = &projection->results[node->id];
    if (*result)
        return *result;
    if (lists_parts(node, projection->length)) {
        for (size_t i = 0; i < projection->count; i++)
            *result = sum(model, *result,
                          node->operands[node->kind == NODE_TUPLE ? projection->parts[i] : 1]);
    } else if (node->kind == NODE_CALL && !node->definition->cycle) {
        const struct definition *definition = dice_model_redefine(
            model, node->definition, project(node->definition->body, projection));
        *result = dice_model_add(
            model, &(struct node){NODE_CALL, .at = node->at, .operands = node->operands,
                                  .count = node->count, .definition = definition});
    } else if (node->kind == NODE_LET || node->kind == NODE_IF || node->kind == NODE_GIVEN ||
               is_sum(node)) {
        const size_t first = node->kind == NODE_LET || node->kind == NODE_IF;
        const struct node *changed = node;
        for (size_t i = first; i < (node->kind == NODE_GIVEN ? 1 : node->count); i++)
            changed = dice_with_operand(model, changed, i, project(node->operands[i], projection));
        *result = changed;
    } else {
        *result = by_name(node, projection);
    }
    return *result;
}

size_t dice_model_tuple_length(const struct model *model) {
    struct kinds *kinds = dice_kinds_of(model);
    const size_t length = dice_numeric_tuple_length(&kinds[model->root->id]);
    dice_free(kinds);
    return length;
}

const struct model *dice_model_projected(const struct model *model, size_t length, size_t a,
                                         size_t b) {
    struct projection projection = {dice_model_derive(model),
                                    length,
                                    {a, b},
                                    b > a ? 2 : 1,
                                    dice_alloc(model->node_count, sizeof(struct node *))};
    projection.model->root = project(model->root, &projection);
    dice_free((void *)projection.results);
    return projection.model;
}

bool dice_has_independent_parts(const struct model *model) {
    return model->root->kind == NODE_TUPLE || model->root->kind == NODE_SEQUENCE;
}

/* ---- One node. ---- */

static const struct node *make_constant(struct model *model, struct value value,
                                        const struct store *store, const char *at) {
    struct node shape = {
        .kind = value.kind == VALUE_TEXT ? NODE_TEXT : NODE_NUMBER, .at = at, .number = value.id};
    if (value.kind == VALUE_RATIONAL) {
        shape.kind = NODE_FRACTION;
        mpq_init(shape.fraction);
        mpq_set(shape.fraction, rational_of(store, value));
    }
    if (value.kind != VALUE_TUPLE && value.kind != VALUE_THROW)
        return dice_model_add(model, &shape);
    const struct list list = items_of(store, value);
    const struct node **parts = dice_alloc(list.length, sizeof(struct node *));
    for (size_t i = 0; i < list.length; i++) {
        parts[i] = make_constant(model, list.items[i].value, store, at);
        if (value.kind == VALUE_THROW)
            parts[i] = dice_model_add(
                model,
                &(struct node){.kind = NODE_FACE,
                               .at = at,
                               OPERANDS(dice_model_number(model, (int64_t)list.items[i].count, at),
                                        parts[i])});
    }
    const struct node *node = dice_model_add(
        model, &(struct node){.kind = value.kind == VALUE_THROW ? NODE_DECK : NODE_TUPLE,
                              .at = at,
                              .operands = parts,
                              .count = list.length});
    dice_free(parts);
    return node;
}

/* The constants get new slots, since the part may call the definition that it is in. */
const struct model *dice_model_of_part(const struct model *model, const struct node *node,
                                       const struct value *slots, const struct store *store) {
    struct model *part = dice_model_derive(model);
    part->root = node;
    for (size_t i = 0; i < node->need_count; i++) {
        const size_t slot = part->slot_count++;
        const struct node *body = dice_renamed(part, part->root, node->needs[i], slot);
        part->root = dice_model_let(
            part, slot, make_constant(part, slots[node->needs[i]], store, node->at), body);
    }
    return part;
}
