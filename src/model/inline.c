#include "model/inline.h"

#include "base/integer.h"
#include "base/memory.h"
#include "model/edit.h"

/* Definitions can double in size with each line. */
enum { MOST_COPIED_NODES = 200 };

/* A longer sequence is better left to automata. */
enum { MOST_SPELLED_OUT = 4 };

/* A slot, or one part of the tuple in it, and the slot that takes its place. */
struct renaming {
    size_t slot, part, to;
    const struct renaming *outer;
};

#define WHOLE SIZE_MAX

struct copier {
    struct model *model;
    size_t nodes;
};

/* The part of a named tuple that a pattern or a plain index takes, from 0; or WHOLE. */
static size_t part_taken(const struct node *node) {
    if ((node->kind != NODE_PART && node->kind != NODE_INDEX) ||
        node->operands[0]->kind != NODE_VARIABLE)
        return WHOLE;
    if (node->kind == NODE_PART)
        return node->part.index;
    const struct node *place = node->operands[1];
    return place->kind == NODE_NUMBER && place->number > 0 && place->number <= MOST_COPIED_NODES
               ? to_size((uint64_t)place->number - 1)
               : WHOLE;
}

/* A value that has a name needs no second one. */
static size_t slot_for(const struct node *value, struct model *model) {
    return value->kind == NODE_VARIABLE ? value->slot : model->slot_count++;
}

static const struct node *named(struct model *model, size_t slot, const struct node *value,
                                const struct node *body) {
    return body && value->kind != NODE_VARIABLE ? dice_model_let(model, slot, value, body) : body;
}

/* A let gets a new slot, since one copy may later move into another. NULL if that cannot be done.
 */
static const struct node *copy(struct copier *copier, const struct node *node,
                               const struct renaming *names) {
    if (node->need_count == 0)
        return node;
    if (++copier->nodes > MOST_COPIED_NODES ||
        (slot_filled_by(node) != SIZE_MAX && node->kind != NODE_LET))
        return NULL;
    const size_t part = part_taken(node);
    for (const struct renaming *name = names; name; name = name->outer) {
        if (name->part == WHOLE ? node->kind == NODE_VARIABLE && node->slot == name->slot
                                : part == name->part && node->operands[0]->slot == name->slot)
            return dice_model_variable(copier->model, name->to, node);
    }
    if (node->kind == NODE_LET) {
        const struct node *value = copy(copier, node->operands[0], names);
        if (!value)
            return NULL;
        const struct renaming own = {node->slot, WHOLE, slot_for(value, copier->model), names};
        return named(copier->model, own.to, value, copy(copier, node->operands[1], &own));
    }
    if (node->count == 0)
        return node;
    const struct node **operands = dice_operands_of(node);
    bool ok = true;
    for (size_t i = 0; ok && i < node->count; i++)
        ok = (operands[i] = copy(copier, operands[i], names)) != NULL;
    node = ok ? dice_with_operands(copier->model, node, operands) : NULL;
    dice_free(operands);
    return node;
}

/* Names the operands of a call or a tuple from `index` on, around a copy of the body. */
static const struct node *bind_operands(struct copier *copier, const struct node *node,
                                        size_t index, size_t slot, const struct node *body,
                                        const struct renaming *names) {
    if (index == node->count)
        return copy(copier, body, names);
    const struct node *value = node->operands[index];
    const bool calls = node->kind == NODE_CALL;
    const struct renaming own = {calls ? slot + index : slot, calls ? WHOLE : index,
                                 slot_for(value, copier->model), names};
    return named(copier->model, own.to, value,
                 bind_operands(copier, node, index + 1, slot, body, &own));
}

static const struct node *written_out(struct model *model, const struct node *node, size_t slot,
                                      const struct node *body) {
    if (node->recursive || body->recursive || node->count > MOST_COPIED_NODES)
        return NULL;
    body = bind_operands(&(struct copier){model, 0}, node, 0, slot, body, NULL);
    return body && body->depth <= MAX_MODEL_DEPTH ? body : NULL;
}

/* Whether the arguments meet the dice only in arithmetic. */
static bool is_arithmetic(const struct node *node, size_t *visits) {
    if (!node->random || node->need_count == 0)
        return true;
    bool is = (node->kind == NODE_CHAIN || node->kind == NODE_NEGATE || node->kind == NODE_ABS) &&
              ++*visits <= MOST_COPIED_NODES;
    for (size_t i = 0; is && i < node->count; i++)
        is = is_arithmetic(node->operands[i], visits);
    return is;
}

const struct node *dice_inline_call(struct model *model, const struct node *call) {
    const struct definition *definition = call->definition;
    size_t varying = 0;
    for (size_t i = 0; i < call->count; i++)
        varying += call->operands[i]->need_count > 0;
    return varying > 1 || (varying == 1 && is_arithmetic(definition->body, &(size_t){0}))
               ? written_out(model, call, definition->first_slot, definition->body)
               : NULL;
}

/* Whether each part of the slot's tuple that the node takes is one of a tuple of this length. */
static bool takes_parts_of(const struct node *node, size_t slot, size_t length, size_t *visits) {
    if (!needs_slot(node, slot))
        return true;
    if (part_taken(node) != WHOLE)
        return node->kind == NODE_PART ? node->part.length == length : part_taken(node) < length;
    bool takes = node->count > 0 && ++*visits <= MOST_COPIED_NODES;
    for (size_t i = 0; takes && i < node->count; i++)
        takes = takes_parts_of(node->operands[i], slot, length, visits);
    return takes;
}

/* The tuple may stand within the lets of a call's arguments. */
static const struct node *split(struct model *model, const struct node *tuple,
                                const struct node *let) {
    if (tuple->kind == NODE_TUPLE)
        return written_out(model, tuple, let->slot, let->operands[1]);
    const struct node *body = split(model, tuple->operands[1], let);
    return body ? dice_with_operand(model, tuple, 1, body) : NULL;
}

/* A short sequence as a tuple of copies of its roll; or else the node itself. */
static const struct node *spelled_out(struct model *model, const struct node *node) {
    const struct node *count = node->kind == NODE_SEQUENCE ? node->operands[0] : NULL;
    if (!count || count->kind != NODE_NUMBER || count->number < 1 ||
        count->number > MOST_SPELLED_OUT)
        return node;
    const struct node *parts[MOST_SPELLED_OUT];
    for (int64_t i = 0; i < count->number; i++)
        if (!(parts[i] = copy(&(struct copier){model, 0}, node->operands[1], NULL)))
            return node;
    return dice_model_add(model, &(struct node){.kind = NODE_TUPLE,
                                                .at = node->at,
                                                .operands = parts,
                                                .count = to_size(count->number)});
}

const struct node *dice_split_tuple(struct model *model, const struct node *let) {
    const struct node *value = spelled_out(model, let->operands[0]);
    const struct definition *definition = value->kind == NODE_CALL ? value->definition : NULL;
    const struct node *tuple = definition ? definition->body : value;
    if (tuple->kind != NODE_TUPLE ||
        !takes_parts_of(let->operands[1], let->slot, tuple->count, &(size_t){0}))
        return NULL;
    value = definition ? written_out(model, value, definition->first_slot, tuple) : value;
    return value ? split(model, value, let) : NULL;
}
