#include "model/inline.h"

#include "base/integer.h"
#include "model/copy.h"

/* Definitions can double in size with each line. */
enum { MOST_COPIED_NODES = 200 };

/* A longer sequence is better left to automata. */
enum { MOST_SPELLED_OUT = 4 };

static const struct node *written_out(struct model *model, const struct node *node, size_t slot,
                                      const struct node *body) {
    if (node->recursive || body->recursive || node->count > MOST_COPIED_NODES)
        return NULL;
    body = dice_copy_with(&(struct copier){model, MOST_COPIED_NODES, NULL}, node, slot, body);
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
    if (dice_part_taken(node) != WHOLE_VALUE)
        return node->kind == NODE_PART ? node->part.length == length
                                       : dice_part_taken(node) < length;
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
        if (!(parts[i] =
                  dice_copy(&(struct copier){model, MOST_COPIED_NODES, NULL}, node->operands[1])))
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
