#include "model/copy.h"

#include "base/integer.h"
#include "base/memory.h"

enum { LAST_PLACE = 200 };

/* A slot, or one part of the tuple in it, and the name or the number that takes its place. */
struct renaming {
    size_t slot, part, to;
    const struct node *number; /* or NULL */
    const struct renaming *outer;
};

size_t dice_part_taken(const struct node *node) {
    if ((node->kind != NODE_PART && node->kind != NODE_INDEX) ||
        node->operands[0]->kind != NODE_VARIABLE)
        return WHOLE_VALUE;
    if (node->kind == NODE_PART)
        return node->part.index;
    const struct node *place = node->operands[1];
    return place->kind == NODE_NUMBER && place->number > 0 && place->number <= LAST_PLACE
               ? to_size((uint64_t)place->number - 1)
               : WHOLE_VALUE;
}

/* A value that has a name needs no second one. */
static struct renaming renaming_for(const struct node *value, size_t slot, size_t part,
                                    const struct renaming *outer, const struct copier *copier) {
    if (copier->unrolled && value->kind == NODE_NUMBER)
        return (struct renaming){slot, part, .number = value, outer};
    return (struct renaming){
        slot, part, value->kind == NODE_VARIABLE ? value->slot : copier->model->slot_count++,
        .outer = outer};
}

static const struct node *named(struct model *model, const struct renaming *name,
                                const struct node *value, const struct node *body) {
    return body && !name->number && value->kind != NODE_VARIABLE
               ? dice_model_let(model, name->to, value, body)
               : body;
}

/* A chain of whole numbers as its value, if that is one too. */
static const struct node *folded(struct model *model, const struct node *chain) {
    int64_t value = 0;
    for (size_t i = 0; i < chain->count; i++) {
        const struct node *operand = chain->operands[i];
        const enum operation op = i > 0 ? chain->links[i].op : OP_ADD;
        if (operand->kind != NODE_NUMBER || (is_division(op) && operand->number == 0) ||
            !dice_apply(&value, value, op, operand->number))
            return chain;
    }
    return dice_model_number(model, value, chain->at);
}

static const struct node *copy(struct copier *copier, const struct node *node,
                               const struct renaming *names);

/* Names the operands of a call or a tuple from `index` on, around a copy of the body. */
static const struct node *bind_operands(struct copier *copier, const struct node *node,
                                        size_t index, size_t slot, const struct node *body,
                                        const struct renaming *names) {
    if (index == node->count)
        return copy(copier, body, names);
    const struct node *value = node->operands[index];
    const bool calls = node->kind == NODE_CALL;
    const struct renaming own = renaming_for(value, calls ? slot + index : slot,
                                             calls ? WHOLE_VALUE : index, names, copier);
    return named(copier->model, &own, value,
                 bind_operands(copier, node, index + 1, slot, body, &own));
}

static const struct node *copy_operands(struct copier *copier, const struct node *node,
                                        const struct renaming *names) {
    const struct node *first = copy(copier, node->operands[0], names);
    if (!first)
        return NULL;
    if (node->kind == NODE_LET) {
        const struct renaming own = renaming_for(first, node->slot, WHOLE_VALUE, names, copier);
        return named(copier->model, &own, first, copy(copier, node->operands[1], &own));
    }
    if (copier->unrolled && node->kind == NODE_IF && first->kind == NODE_NUMBER)
        return copy(copier, node->operands[first->number != 0 ? 1 : 2], names);
    const struct node **operands = dice_operands_of(node);
    operands[0] = first;
    bool ok = true;
    for (size_t i = 1; ok && i < node->count; i++)
        ok = (operands[i] = copy(copier, operands[i], names)) != NULL;
    node = ok ? dice_with_operands(copier->model, node, operands) : NULL;
    dice_free(operands);
    return node && copier->unrolled && node->kind == NODE_CHAIN ? folded(copier->model, node)
                                                                : node;
}

static const struct node *copy(struct copier *copier, const struct node *node,
                               const struct renaming *names) {
    if (node->need_count == 0 && !(copier->unrolled && node->recursive))
        return node;
    if (copier->nodes == 0 || (slot_filled_by(node) != SIZE_MAX && node->kind != NODE_LET))
        return NULL;
    copier->nodes--;
    const size_t part = dice_part_taken(node);
    for (const struct renaming *name = names; name; name = name->outer) {
        if (name->part == WHOLE_VALUE ? node->kind == NODE_VARIABLE && node->slot == name->slot
                                      : part == name->part && node->operands[0]->slot == name->slot)
            return name->number ? name->number : dice_model_variable(copier->model, name->to, node);
    }
    const struct definition *unrolled =
        node->kind == NODE_CALL && node->definition == copier->unrolled ? copier->unrolled : NULL;
    node = node->count > 0 ? copy_operands(copier, node, names) : node;
    return node && unrolled ? dice_copy_with(copier, node, unrolled->first_slot, unrolled->body)
                            : node;
}

const struct node *dice_copy(struct copier *copier, const struct node *node) {
    return copy(copier, node, NULL);
}

const struct node *dice_copy_with(struct copier *copier, const struct node *operands_of,
                                  size_t slot, const struct node *body) {
    return bind_operands(copier, operands_of, 0, slot, body, NULL);
}
