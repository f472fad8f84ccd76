/* Tuples within tuples. The store shares equal ones, so a few definitions can make a tuple that is
 * too deep for the stack, or too long ever to be added or printed. */
#include "eval/parts.h"
#include "model/kinds.h"

/* Choices: as deep as a roll can be written out, and as large as can be counted in a moment. */
enum { MOST_TUPLE_DEPTH = MAX_MODEL_DEPTH, MOST_INNER_PARTS = 10000000 };

/* Adds the parts of the tuples in a list, at every depth. False, at once, if they pass a limit. */
static bool count_inner_parts(size_t *count, struct list list, size_t depth,
                              const struct store *store) {
    for (size_t i = 0; i < list.length; i++) {
        if (list.items[i].value.kind != VALUE_TUPLE)
            continue;
        const struct list inner = items_of(store, list.items[i].value);
        *count += inner.length;
        if (depth == MOST_TUPLE_DEPTH || *count > MOST_INNER_PARTS ||
            !count_inner_parts(count, inner, depth + 1, store))
            return false;
    }
    return true;
}

size_t dice_parts_within(struct value value, const struct store *store) {
    if (value.kind != VALUE_TUPLE)
        return 0;
    size_t inner = 0;
    count_inner_parts(&inner, items_of(store, value), 1, store);
    return items_of(store, value).length + inner;
}

bool dice_tuple_of(struct value *tuple, const struct item *parts, size_t length,
                   struct evaluator *evaluator) {
    size_t inner = 0;
    if (!count_inner_parts(&inner, (struct list){parts, length}, 1, &evaluator->store))
        return FAIL(evaluator->work.context, DICE_OVER_LIMIT,
                    "this puts too many tuples inside tuples; use fewer, or use numbers");
    *tuple = tuple_value(&evaluator->store, parts, length);
    return dice_step(evaluator,
                     LIST_SECONDS + (double)length * ITEM_SECONDS + (double)inner * PART_SECONDS);
}

struct value dice_zero_like(struct value value, struct store *store) {
    if (value.kind != VALUE_TUPLE)
        return integer_value(0);
    const struct list parts = items_of(store, value);
    struct item *zeros = dice_alloc(parts.length, sizeof *zeros);
    for (size_t i = 0; i < parts.length; i++)
        zeros[i] = (struct item){dice_zero_like(parts.items[i].value, store), 1};
    value = tuple_value(store, zeros, parts.length);
    dice_free(zeros);
    return value;
}

bool dice_empty_total(struct value *zero, const struct node *total, struct evaluator *evaluator) {
    const struct node *throw = total->operands[0];
    *zero = integer_value(0);
    if (dice_is_numeric(throw))
        return true;
    if (throw->kind == NODE_COPIES && !throw->operands[1]->random) {
        if (!dice_value_of(zero, throw->operands[1], evaluator))
            return false;
        *zero = dice_zero_like(*zero, &evaluator->store);
        return true;
    }
    if (!evaluator->kinds)
        evaluator->kinds = dice_kinds_of(evaluator->model);
    const size_t length = dice_numeric_tuple_length(&evaluator->kinds[throw->id]);
    if (length == 0)
        return true;
    if (!dice_work_afford(&evaluator->work, 0, 2 * (double)length * sizeof(struct item)))
        return false;
    struct item *parts = dice_alloc(length, sizeof *parts);
    for (size_t i = 0; i < length; i++)
        parts[i] = (struct item){*zero, 1};
    const bool ok = dice_tuple_of(zero, parts, length, evaluator);
    dice_free(parts);
    return ok;
}
