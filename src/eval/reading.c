/* What each form of the language makes of one throw. */
#include <assert.h>

#include "eval/parts.h"

bool dice_keep_of(struct keep *keep, const struct node *node, struct evaluator *evaluator) {
    *keep = (struct keep){node->keep.drops, node->keep.highest, 0};
    return dice_amount_of(&keep->count, node->operands[1], "the number to keep or drop", evaluator);
}

bool dice_rank_of(uint64_t *rank, const struct node *nth, struct evaluator *evaluator) {
    int64_t number = 0;
    if (!dice_number_of(&number, nth->operands[1], "the rank", evaluator))
        return false;
    *rank = (uint64_t)number;
    return number > 0 || FAULT(evaluator, nth->operands[1]->at,
                               "this rank can be below 1; the highest is nth(r, 1)");
}

static uint64_t size_of(struct list throw) {
    uint64_t size = 0;
    for (size_t i = 0; i < throw.length; i++)
        size += throw.items[i].count;
    return size;
}

/* Adds `more` to a throw's size, which has to be a number of the language. */
static bool grow_size(uint64_t *size, uint64_t more, const char *at, struct evaluator *evaluator) {
    if (more > INT64_MAX - *size)
        return dice_overflow_at(at, evaluator);
    *size += more;
    return true;
}

bool dice_deck_of(struct value *deck, const struct node *node, struct evaluator *evaluator) {
    struct item *items = NULL;
    size_t length = 0;
    uint64_t size = 0;
    mpq_t weight;
    mpq_init(weight);
    bool ok = true;
    for (size_t i = 0; ok && i < node->count; i++) {
        const struct node *face = node->operands[i];
        struct value value = {0};
        uint64_t count = 0;
        ok = dice_face_of(&value, &count, weight, face, evaluator) &&
             ((mpz_cmp_ui(mpq_denref(weight), 1) == 0 && fits_i64(mpq_numref(weight))) ||
              FAULT(evaluator, face->operands[0]->at,
                    "a deck holds a whole number of each card, within 64 bits")) &&
             dice_work_charge(&evaluator->work, 4 * (double)count * ITEM_SECONDS,
                              3 * ((double)length + (double)count) * sizeof *items);
        if (ok)
            items = dice_reserve(items, length + to_size(count), sizeof *items);
        for (uint64_t j = 0; ok && j < count; j++) {
            items[length++] =
                (struct item){{value.kind, offset_by(value.id, j)}, get_u64(mpq_numref(weight))};
            ok = grow_size(&size, items[length - 1].count, face->at, evaluator);
        }
    }
    if (ok)
        *deck = dice_throw_of(&evaluator->store, items, length);
    mpq_clear(weight);
    dice_free(items);
    return ok;
}

static bool charge_items(size_t length, struct evaluator *evaluator) {
    return dice_step(evaluator, LIST_SECONDS + (double)length * ITEM_SECONDS);
}

bool dice_throws_join(struct value *result, struct value a, struct value b, const char *at,
                      struct evaluator *evaluator) {
    const struct list left = items_of(&evaluator->store, a);
    const struct list right = items_of(&evaluator->store, b);
    uint64_t size = size_of(left);
    if (!grow_size(&size, size_of(right), at, evaluator))
        return false;
    struct item *items = dice_resize(NULL, left.length + right.length, sizeof *items);
    memcpy(items, left.items, left.length * sizeof *items);
    memcpy(items + left.length, right.items, right.length * sizeof *items);
    *result = dice_throw_of(&evaluator->store, items, left.length + right.length);
    dice_free(items);
    return charge_items(left.length + right.length, evaluator);
}

struct value dice_throw_without(struct value a, struct value b, struct evaluator *evaluator) {
    struct store *store = &evaluator->store;
    const struct list left = items_of(store, a);
    const struct list right = items_of(store, b);
    struct item *items = dice_resize(NULL, left.length, sizeof *items);
    size_t length = 0;
    for (size_t i = 0, j = 0; i < left.length; i++) {
        struct item item = left.items[i];
        while (j < right.length && dice_value_order(store, right.items[j].value, item.value) < 0)
            j++;
        if (j < right.length && same_value(right.items[j].value, item.value))
            item.count -= min_u64(item.count, right.items[j].count);
        if (item.count > 0)
            items[length++] = item;
    }
    const struct value result = throw_value(store, items, length);
    dice_free(items);
    evaluator->work.spent += LIST_SECONDS + (double)(left.length + right.length) * ITEM_SECONDS;
    return result;
}

static bool has_no_text(const struct node *node, struct list throw, struct evaluator *evaluator) {
    for (size_t i = 0; i < throw.length; i++)
        if (throw.items[i].value.kind == VALUE_TEXT)
            return FAULT(evaluator, node->at,
                         "text is neither high nor low; give the faces numbers, or count them, as "
                         "in count(r, \"hit\")");
    return true;
}

static bool apply_keep(struct item *items, size_t length, const struct node *node,
                       struct evaluator *evaluator) {
    struct keep keep;
    if (!has_no_text(node, (struct list){items, length}, evaluator) ||
        !dice_keep_of(&keep, node, evaluator))
        return false;
    for (size_t i = 0; i < length; i++) {
        struct item *item = &items[keep.highest ? length - 1 - i : i];
        const uint64_t taken = min_u64(keep.count, item->count);
        keep.count -= taken;
        item->count = keep.drops ? item->count - taken : taken;
    }
    return true;
}

/* Changes the items of a throw, which may leave them out of order or with a count of 0. */
static bool reshape(struct item *items, size_t length, const struct node *node,
                    struct evaluator *evaluator) {
    if (node->kind == NODE_KEEP)
        return apply_keep(items, length, node, evaluator);
    struct filter filter = {0};
    uint64_t least = 0;
    bool ok = node->kind == NODE_ONLY
                  ? dice_filter_of(&filter, node->operands[1], evaluator)
                  : node->kind != NODE_MATCHED ||
                        dice_amount_of(&least, node->operands[1], "the size of a set", evaluator);
    for (struct item *item = items; ok && item < items + length; item++) {
        bool stays = item->count >= least;
        if (node->kind == NODE_ONLY) {
            ok = dice_filter_passes(&stays, &filter, item->value, evaluator);
        } else if (node->kind == NODE_EACH) {
            evaluator->slots[node->slot] = item->value;
            ok = dice_value_of(&item->value, node->operands[1], evaluator);
        } else if (node->kind == NODE_SETS) {
            *item = (struct item){integer_value((int64_t)item->count), 1};
        } else if (node->kind == NODE_DISTINCT) {
            item->count = 1;
        }
        item->count *= stays;
    }
    return ok;
}

static bool reshaped(struct value *result, const struct node *node, struct list throw,
                     struct evaluator *evaluator) {
    struct item *items = dice_resize(NULL, throw.length, sizeof *items);
    memcpy(items, throw.items, throw.length * sizeof *items);
    const bool ok = reshape(items, throw.length, node, evaluator);
    if (ok)
        *result = dice_throw_of(&evaluator->store, items, throw.length);
    dice_free(items);
    return ok;
}

/* The sum of `count` > 0 copies of a value. */
static bool multiple(struct value *result, struct value value, uint64_t count, const char *at,
                     struct evaluator *evaluator) {
    if (count == 1) {
        *result = value;
        return true;
    }
    if (is_number(value))
        return dice_operate(result, value, OP_MULTIPLY, integer_value((int64_t)count), at,
                            evaluator);
    return multiple(result, value, count / 2, at, evaluator) &&
           dice_operate(result, *result, OP_ADD, *result, at, evaluator) &&
           (count % 2 == 0 || dice_operate(result, *result, OP_ADD, value, at, evaluator));
}

static bool total_of(struct value *total, const struct node *node, struct list throw,
                     struct evaluator *evaluator) {
    if (throw.length == 0)
        return dice_empty_total(total, node, evaluator);
    for (size_t i = 0; i < throw.length; i++) {
        struct value part;
        if (!multiple(i == 0 ? total : &part, throw.items[i].value, throw.items[i].count, node->at,
                      evaluator) ||
            (i > 0 && !dice_operate(total, *total, OP_ADD, part, node->at, evaluator)))
            return false;
    }
    return true;
}

static bool product_of(struct value *product, const struct node *node, struct list throw,
                       struct evaluator *evaluator) {
    *product = integer_value(1);
    for (const struct item *item = throw.items; item < throw.items + throw.length; item++) {
        struct value power;
        if (!dice_operate(&power, item->value, OP_POWER, integer_value((int64_t)item->count),
                          node->at, evaluator) ||
            !dice_operate(product, *product, OP_MULTIPLY, power, node->at, evaluator))
            return false;
    }
    return true;
}

static bool count_of(struct value *count, const struct node *node, struct list throw,
                     struct evaluator *evaluator) {
    struct scoring scoring;
    bool ok = dice_scoring_of(&scoring, node, evaluator);
    *count = integer_value(0);
    for (size_t i = 0; ok && i < throw.length; i++) {
        int64_t score = 0;
        ok = dice_score(&score, &scoring, throw.items[i].value, evaluator);
        count->id += score * (int64_t) throw.items[i].count;
    }
    return ok;
}

static bool nth_of(struct value *nth, const struct node *node, struct list throw,
                   struct evaluator *evaluator) {
    uint64_t rank = 0;
    if (!has_no_text(node, throw, evaluator) || !dice_rank_of(&rank, node, evaluator))
        return false;
    size_t i = throw.length;
    while (i > 0 && rank > throw.items[i - 1].count)
        rank -= throw.items[--i].count;
    *nth = i > 0 ? throw.items[i - 1].value : integer_value(0);
    return true;
}

static bool straight_of(struct value *longest, const struct node *node, struct list throw,
                        struct evaluator *evaluator) {
    *longest = integer_value(0);
    /* By item, the length of the straight that ends there. With fractions, the number before it in
     * a straight need not be its neighbour. */
    int64_t *lengths = dice_alloc(throw.length, sizeof *lengths);
    bool ok = true;
    for (size_t i = 0, j = 0; ok && i < throw.length; i++) {
        const struct value value = throw.items[i].value;
        struct value before = {0};
        ok = (is_number(value) ||
              FAULT(evaluator, node->at,
                    "a straight needs numbers, and this can meet %s; for cards, write "
                    "straight(ranks(h))",
                    dice_kind_name(value.kind))) &&
             dice_operate(&before, value, OP_SUBTRACT, integer_value(1), node->at, evaluator);
        while (ok && dice_value_order(&evaluator->store, throw.items[j].value, before) < 0)
            j++;
        lengths[i] = same_value(throw.items[j].value, before) ? lengths[j] + 1 : 1;
        longest->id = max_i64(longest->id, lengths[i]);
    }
    dice_free(lengths);
    return ok;
}

static bool sorted_of(struct value *tuple, struct list throw, struct evaluator *evaluator) {
    const double size = (double)size_of(throw);
    if (!dice_work_afford(&evaluator->work, size * ITEM_SECONDS, 2 * size * sizeof(struct item)))
        return false;
    struct item *parts = dice_resize(NULL, to_size(size), sizeof *parts);
    size_t length = 0;
    for (size_t i = throw.length; i-- > 0;)
        for (uint64_t j = 0; j < throw.items[i].count; j++)
            parts[length++] = (struct item){throw.items[i].value, 1};
    const bool ok = dice_tuple_of(tuple, parts, length, evaluator);
    dice_free(parts);
    return ok;
}

bool dice_read_throw(struct value *result, const struct node *node, struct value input,
                     struct evaluator *evaluator) {
    assert(input.kind == VALUE_THROW);
    const struct list throw = items_of(&evaluator->store, input);
    if (node->is_throw)
        return charge_items(throw.length, evaluator) && reshaped(result, node, throw, evaluator);
    evaluator->work.spent += (double) throw.length * FIXED_NODE_SECONDS;
    if (node->kind == NODE_SORTED)
        return sorted_of(result, throw, evaluator);
    return (node->kind == NODE_TOTAL     ? total_of
            : node->kind == NODE_COUNT   ? count_of
            : node->kind == NODE_NTH     ? nth_of
            : node->kind == NODE_PRODUCT ? product_of
                                         : straight_of)(result, node, throw, evaluator);
}
