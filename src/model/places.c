#include "model/places.h"

#include "model/edit.h"

struct indexing {
    struct model *model;
    size_t sequence, place; /* slots */
    const struct node *name;
    size_t visits;
};

/* Whether the throw has only places of so long a sequence, and none twice. */
static bool lists_places(const struct node *throw, const struct node *length) {
    if (throw->kind != NODE_DECK || throw->count != 1 || throw->operands[0]->count != 3 ||
        length->kind != NODE_NUMBER)
        return false;
    const struct node *const *range = throw->operands[0]->operands;
    for (size_t i = 0; i < 3; i++)
        if (range[i]->kind != NODE_NUMBER)
            return false;
    return range[0]->number == 1 && range[1]->number >= 1 && range[2]->number <= length->number;
}

static const struct node *without_index(const struct node *node, void *data) {
    struct indexing *indexing = data;
    if (!needs_slot(node, indexing->sequence))
        return node;
    if (node->kind == NODE_INDEX && node->operands[0]->kind == NODE_VARIABLE &&
        node->operands[1]->kind == NODE_VARIABLE && node->operands[1]->slot == indexing->place &&
        node->operands[0]->slot == indexing->sequence)
        return indexing->name;
    if (node->count == 0 || node->kind == NODE_BEST || ++indexing->visits > MOST_REWRITE_VISITS)
        return NULL;
    return dice_mapped(indexing->model, node, without_index, indexing);
}

const struct node *dice_roll_in_each_turn(struct model *model, size_t slot,
                                          const struct node *value, const struct node *each) {
    if (each->kind != NODE_EACH || value->kind != NODE_SEQUENCE || value->conditional ||
        value->recursive || !lists_places(each->operands[0], value->operands[0]))
        return NULL;
    const struct node *roll = value->operands[1];
    struct indexing indexing = {model, slot, each->slot,
                                dice_model_variable(model, model->slot_count++, roll), 0};
    const struct node *body = without_index(each->operands[1], &indexing);
    return body ? dice_model_let(model, indexing.name->slot, roll, body) : NULL;
}
