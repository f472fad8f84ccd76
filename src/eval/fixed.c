/* The value of a node that rolls nothing. */
#include <assert.h>
#include <inttypes.h>

#include "eval/lists.h"
#include "eval/parts.h"

static bool chain_value(struct value *value, const struct node *chain,
                        struct evaluator *evaluator) {
    bool ok = dice_value_of(value, chain->operands[0], evaluator);
    for (size_t i = 1; ok && i < chain->count; i++) {
        struct value next;
        ok = dice_value_of(&next, chain->operands[i], evaluator) &&
             dice_operate(value, *value, chain->links[i].op, next, chain->links[i].at, evaluator);
    }
    return ok;
}

/* The operands' values, for dice_free(); or NULL. */
static struct item *operand_values(const struct node *node, struct evaluator *evaluator) {
    struct item *items = dice_resize(NULL, node->count, sizeof *items);
    for (size_t i = 0; i < node->count; i++) {
        items[i].count = 1;
        if (!dice_value_of(&items[i].value, node->operands[i], evaluator)) {
            dice_free(items);
            return NULL;
        }
    }
    return items;
}

/* For NODE_TUPLE and NODE_GROUP. */
static bool list_value(struct value *value, const struct node *node, struct evaluator *evaluator) {
    struct item *items = operand_values(node, evaluator);
    if (!items)
        return false;
    const bool is_tuple = node->kind == NODE_TUPLE;
    if (!is_tuple)
        *value = dice_throw_of(&evaluator->store, items, node->count);
    const bool ok = is_tuple ? dice_tuple_of(value, items, node->count, evaluator)
                             : dice_step(evaluator, LIST_SECONDS);
    dice_free(items);
    return ok;
}

static bool part_value(struct value *value, const struct node *node, struct evaluator *evaluator) {
    if (!dice_value_of(value, node->operands[0], evaluator))
        return false;
    if (value->kind != VALUE_TUPLE)
        return FAULT(evaluator, node->at, "this needs a tuple of %zu parts, and it can meet %s",
                     node->part.length, dice_kind_name(value->kind));
    const struct list parts = items_of(&evaluator->store, *value);
    if (parts.length != node->part.length)
        return FAULT(evaluator, node->at,
                     "this needs a tuple of %zu parts, and it can meet one of %zu",
                     node->part.length, parts.length);
    *value = parts.items[node->part.index].value;
    return true;
}

bool dice_pass_arguments(const struct node *call, struct evaluator *evaluator) {
    /* All are found first, since one of them may use the same definition. */
    struct item *arguments = operand_values(call, evaluator);
    for (size_t i = 0; arguments && i < call->count; i++)
        evaluator->slots[call->definition->first_slot + i] = arguments[i].value;
    dice_free(arguments);
    return arguments != NULL;
}

static bool copies_value(struct value *value, const struct node *node,
                         struct evaluator *evaluator) {
    struct item item;
    if (!number_of_copies(&item.count, node, evaluator) ||
        !dice_value_of(&item.value, node->operands[1], evaluator))
        return false;
    *value = dice_throw_of(&evaluator->store, &item, 1);
    return true;
}

/* For NODE_POOL and NODE_WITHOUT. */
static bool joined_value(struct value *value, const struct node *node,
                         struct evaluator *evaluator) {
    bool ok = dice_value_of(value, node->operands[0], evaluator);
    for (size_t i = 1; ok && i < node->count; i++) {
        struct value next;
        ok = dice_value_of(&next, node->operands[i], evaluator);
        if (ok && node->kind == NODE_WITHOUT)
            *value = dice_throw_without(*value, next, evaluator);
        else if (ok)
            ok = dice_throws_join(value, *value, next, node->at, evaluator);
    }
    return ok;
}

static bool compute(struct value *value, const struct node *node, struct evaluator *evaluator) {
    const struct node *const *operands = node->operands;
    bool truth = false;
    switch (node->kind) {
    case NODE_NUMBER:
    case NODE_TEXT:
        *value = (struct value){node->kind == NODE_TEXT ? VALUE_TEXT : VALUE_INTEGER, node->number};
        return true;
    case NODE_FRACTION:
        *value = dice_number_value(&evaluator->store, node->fraction);
        return true;
    case NODE_MOMENT:
        return dice_moment_of(value, node, evaluator);
    case NODE_VARIABLE:
        *value = evaluator->slots[node->slot];
        return true;
    case NODE_TUPLE:
    case NODE_GROUP:
        return list_value(value, node, evaluator);
    case NODE_PART:
        return part_value(value, node, evaluator);
    case NODE_NEGATE:
    case NODE_NOT:
    case NODE_ABS:
        return dice_value_of(value, operands[0], evaluator) &&
               dice_operate_on(value, node, *value, evaluator);
    case NODE_CHAIN:
        return chain_value(value, node, evaluator);
    case NODE_LET:
        if (!dice_value_of(value, operands[0], evaluator))
            return false;
        evaluator->slots[node->slot] = *value;
        return dice_value_of(value, operands[1], evaluator);
    case NODE_IF:
        return dice_truth_of(&truth, operands[0], evaluator) &&
               dice_value_of(value, operands[truth ? 1 : 2], evaluator);
    case NODE_CALL:
        return dice_step(evaluator, RANDOM_NODE_SECONDS) && dice_pass_arguments(node, evaluator) &&
               dice_value_of(value, node->definition->body, evaluator);
    case NODE_COPIES:
        return copies_value(value, node, evaluator);
    case NODE_DECK:
        return dice_deck_of(value, node, evaluator);
    case NODE_POOL:
    case NODE_WITHOUT:
        return joined_value(value, node, evaluator);
    case NODE_SEQUENCE:
        return dice_fixed_sequence(value, node, evaluator);
    default:
        assert(is_form(node) || is_reading(node) || reads_tuple(node)); /* no other is fixed */
        return dice_value_of(value, operands[0], evaluator) &&
               (reads_tuple(node) ? dice_read_tuple : dice_read_throw)(value, node, *value,
                                                                       evaluator);
    }
}

bool dice_value_of(struct value *value, const struct node *node, struct evaluator *evaluator) {
    struct preset *preset = &evaluator->presets[node->id];
    if (preset->known) {
        *value = preset->value;
        return true;
    }
    evaluator->work.spent += FIXED_NODE_SECONDS;
    if (!compute(value, node, evaluator)) {
        fault_at(evaluator, node->at);
        return false;
    }
    if (node->need_count == 0)
        *preset = (struct preset){true, *value};
    return true;
}

bool dice_number_of(int64_t *number, const struct node *node, const char *what,
                    struct evaluator *evaluator) {
    struct value value;
    if (!dice_value_of(&value, node, evaluator))
        return false;
    *number = value.id;
    return dice_check_integer(value, what, node->at, evaluator);
}

bool dice_truth_of(bool *truth, const struct node *condition, struct evaluator *evaluator) {
    struct value value;
    if (!dice_value_of(&value, condition, evaluator))
        return false;
    *truth = is_true(value);
    return dice_check_number(value, "a condition", condition->at, evaluator);
}

bool dice_fraction_of(mpq_t fraction, const struct node *node, const char *what,
                      struct evaluator *evaluator) {
    struct value value;
    if (!dice_value_of(&value, node, evaluator) ||
        !dice_check_number(value, what, node->at, evaluator))
        return false;
    dice_get_number(fraction, &evaluator->store, value);
    return true;
}

bool dice_probability_of(mpq_t p, const struct node *node, struct evaluator *evaluator) {
    if (!dice_fraction_of(p, node, "a probability", evaluator))
        return false;
    return (mpq_sgn(p) >= 0 && mpq_cmp_ui(p, 1, 1) <= 0) ||
           FAULT(evaluator, node->at,
                 "this probability can be %s; write one from 0 to 1, such as 0.3 or 30/100",
                 mpq_sgn(p) < 0 ? "negative" : "above 1");
}

bool dice_amount_of(uint64_t *amount, const struct node *node, const char *what,
                    struct evaluator *evaluator) {
    int64_t number = 0;
    if (!dice_number_of(&number, node, what, evaluator))
        return false;
    *amount = (uint64_t)number;
    return number >= 0 ||
           FAULT(evaluator, node->at, "%s can be negative; rule that out with max(0, ...)", what);
}

bool dice_face_of(struct value *first, uint64_t *count, mpq_t weight, const struct node *face,
                  struct evaluator *evaluator) {
    *count = 1;
    if (!dice_fraction_of(weight, face->operands[0], "a weight", evaluator) ||
        !dice_value_of(first, face->operands[1], evaluator))
        return false;
    if (mpq_sgn(weight) < 0)
        return FAULT(evaluator, face->operands[0]->at,
                     "this weight can be negative; rule that out with max(0, ...)");
    if (face->count == 2)
        return true;
    int64_t last = 0;
    if (!dice_number_of(&first->id, face->operands[1], "the end of a range", evaluator) ||
        !dice_number_of(&last, face->operands[2], "the end of a range", evaluator))
        return false;
    if (last < first->id)
        return FAULT(evaluator, face->at,
                     "the range %" PRId64 "..%" PRId64 " runs backwards; put the lower end first",
                     first->id, last);
    *count = min_u64(distance(first->id, last), UINT64_MAX - 1) + 1;
    return true;
}
