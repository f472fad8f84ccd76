#include "model/additive.h"

#include "base/integer.h"
#include "base/memory.h"
#include "model/affine.h"

/* Whether the throw is the slot's, with each value kept, dropped or replaced on its own. */
static bool follows_each_value(const struct node *throw, size_t slot) {
    if (throw->kind == NODE_ONLY || throw->kind == NODE_EACH)
        return !needs_slot(throw->operands[1], slot) &&
               follows_each_value(throw->operands[0], slot);
    return throw->kind == NODE_VARIABLE && throw->slot == slot;
}

/* Whether such a throw has only numbers, if the slot's is `value`. */
static bool is_numeric_with(const struct node *throw, const struct node *value) {
    return throw->kind == NODE_ONLY
               ? is_numeric_with(throw->operands[0], value)
               : dice_is_numeric(throw->kind == NODE_EACH ? throw->operands[1] : value);
}

static bool is_made_of_copies(const struct node *throw) {
    bool is = throw->kind == NODE_COPIES || (throw->kind == NODE_POOL && throw->count > 0);
    for (size_t i = 0; is && throw->kind == NODE_POOL && i < throw->count; i++)
        is = is_made_of_copies(throw->operands[i]);
    return is;
}

/* Whether the value adds and subtracts totals of copies, which may be tuples. */
static bool is_sum_of_tuples(const struct node *value) {
    bool is = is_sum(value) || (value->kind == NODE_TOTAL &&
                                is_made_of_copies(value->operands[0]) && !dice_is_numeric(value));
    for (size_t i = 0; is && value->kind == NODE_CHAIN && i < value->count; i++)
        is = is_sum_of_tuples(value->operands[i]);
    return is;
}

static bool reads_each_value(const struct node *node, const struct node *value) {
    return node->kind == NODE_COUNT ||
           (node->kind == NODE_TOTAL && is_numeric_with(node->operands[0], value));
}

/* Whether the numbers that pass are an interval with plain ends. */
static bool is_plain_test(const struct node *test) {
    bool is = test->test.kind == TEST_COMPARE || test->test.kind == TEST_RANGE;
    for (size_t i = 0; is && i < test->count; i++)
        is = test->operands[i]->kind == NODE_NUMBER &&
             magnitude(test->operands[i]->number) < INT32_MAX;
    return is && (test->test.kind == TEST_RANGE || test->test.comparison != OP_UNEQUAL);
}

/* Twice an end of such a test's interval, and one nearer the middle if the end is left out. */
static int64_t doubled_end(const struct node *test, bool upper) {
    const int64_t end = 2 * test->operands[upper ? test->count - 1 : 0]->number;
    const int64_t outward = upper ? 1 : -1;
    if (test->test.kind == TEST_RANGE)
        return end;
    return dice_compares(outward, test->test.comparison, 0) ? outward * INT64_MAX
           : dice_compares(0, test->test.comparison, 0)     ? end
                                                            : end - outward;
}

/* Whether both count the named dice, and the first takes in every die that the second does. */
static bool counts_no_fewer(const struct node *more, const struct node *fewer) {
    if (more->kind != NODE_COUNT || fewer->kind != NODE_COUNT || more->count > 2 ||
        fewer->count != 2 || more->operands[0]->kind != NODE_VARIABLE ||
        fewer->operands[0]->kind != NODE_VARIABLE)
        return false;
    if (more->count == 1)
        return true;
    const struct node *wide = more->operands[1];
    const struct node *narrow = fewer->operands[1];
    return is_plain_test(wide) && is_plain_test(narrow) &&
           doubled_end(wide, false) <= doubled_end(narrow, false) &&
           doubled_end(narrow, true) <= doubled_end(wide, true);
}

/* Whether its form shows that every value is a whole number and not negative. */
static bool is_count(const struct node *node) {
    if (node->kind == NODE_TOTAL && node->operands[0]->kind == NODE_COPIES)
        return is_count(node->operands[0]->operands[1]);
    if (node->kind == NODE_NUMBER)
        return node->number >= 0;
    if (node->kind == NODE_LET)
        return is_count(node->operands[1]);
    if (node->kind == NODE_EXPLODE && !node->explosion.penetrates)
        return is_count(node->operands[0]);
    return is_comparing(node) || node->kind == NODE_DIE || node->kind == NODE_BINOMIAL ||
           (node->kind == NODE_COUNT && node->count <= 2);
}

static bool is_rolled_count(const struct node *value) {
    return value->random && !value->is_throw && is_count(value);
}

/* Whether this part of each tuple that the value adds up is a whole number and not negative. */
static bool has_counts_at(const struct node *value, size_t index) {
    if (value->kind == NODE_TUPLE)
        return index < value->count && is_count(value->operands[index]);
    const bool all =
        value->kind == NODE_FACES || value->kind == NODE_POOL || value->kind == NODE_TOTAL;
    bool has = all || value->kind == NODE_COPIES || value->kind == NODE_LET ||
               value->kind == NODE_IF || value->kind == NODE_FACE;
    for (size_t i = !all; has && i < value->count; i++)
        has = has_counts_at(value->operands[i], index);
    return has;
}

/* For an additive node: whether each die adds a whole number to it that is not negative. */
static bool is_tally(const struct node *node, size_t slot, const struct node *value) {
    if (node->kind == NODE_PART)
        return needs_slot(node, slot) && has_counts_at(value, node->part.index);
    if (node->kind == NODE_NUMBER)
        return node->number >= 0;
    if (node->kind != NODE_CHAIN)
        return needs_slot(node, slot) &&
               (node->kind == NODE_VARIABLE || node->kind == NODE_BINOMIAL ||
                (node->kind == NODE_COUNT && node->count <= 2));
    for (size_t i = 0; i < node->count; i++) {
        const enum operation op = i > 0 ? node->links[i].op : OP_ADD;
        if (op == OP_SUBTRACT ? i > 1 || !counts_no_fewer(node->operands[0], node->operands[1])
                              : op == OP_RATIO || !is_tally(node->operands[i], slot, value))
            return false;
    }
    return true;
}

static const struct node *rolls_in(const struct node *node) {
    return is_reading(node) ? node->operands[0] : node;
}

/* Whether the node adds up something for each of a number of like rolls. */
static bool repeats_rolls(const struct node *node, size_t slot) {
    const struct node *rolls = rolls_in(node);
    bool repeats = !node->conditional && !node->recursive &&
                   (rolls == node ? node->kind == NODE_BINOMIAL
                                  : rolls->kind == NODE_COPIES && reads_each_value(node, rolls)) &&
                   !needs_slot(rolls->operands[1], slot);
    for (size_t i = 1; repeats && i < node->count; i++)
        repeats = !needs_slot(node->operands[i], slot);
    return repeats;
}

bool dice_is_additive(const struct node *node, size_t slot, const struct node *value) {
    if (repeats_rolls(node, slot)) {
        const struct node *count = rolls_in(node)->operands[0];
        return dice_is_additive(count, slot, value) && is_tally(count, slot, value);
    }
    if (node->kind == NODE_VARIABLE)
        return node->slot == slot && is_rolled_count(value);
    if (node->kind == NODE_PART)
        return node->operands[0]->kind == NODE_VARIABLE && node->operands[0]->slot == slot &&
               is_sum_of_tuples(value);
    const bool reads = reads_each_value(node, value);
    if (reads ? node->conditional || node->recursive || !follows_each_value(node->operands[0], slot)
              : !dice_is_linear_in(node, slot))
        return false;
    for (size_t i = reads; i < node->count; i++)
        if (needs_slot(node->operands[i], slot)
                ? reads || !dice_is_additive(node->operands[i], slot, value)
                : is_sum(node) || node->operands[i]->random)
            return false;
    return true;
}

const struct node *dice_total_of_copies(struct model *model, const struct node *count,
                                        const struct node *each, const char *at) {
    const struct node *all =
        dice_model_add(model, &(struct node){.kind = NODE_COPIES, .at = at, OPERANDS(count, each)});
    return dice_model_add(model, &(struct node){.kind = NODE_TOTAL, .at = at, OPERANDS(all)});
}

const struct node *dice_as_trials(struct model *model, const struct node *binomial) {
    return dice_total_of_copies(
        model, binomial->operands[0],
        dice_with_operand(model, binomial, 0, dice_model_number(model, 1, binomial->at)),
        binomial->at);
}

bool dice_has_dice_to_sum(const struct node *value) {
    return value->kind == NODE_DRAW || is_sum_of_tuples(value) ||
           (is_made_of_copies(value) &&
            !(value->operands[0]->kind == NODE_NUMBER && value->operands[0]->number <= 1));
}

bool dice_may_sum_terms(const struct node *sum, size_t slot, const struct node *value) {
    bool rolls = false;
    for (size_t i = 0; i < sum->count; i++) {
        const struct node *term = sum->operands[i];
        if (needs_slot(term, slot) && !dice_is_additive(term, slot, value))
            return false;
        rolls |= needs_slot(term, slot) && term->random;
    }
    return dice_has_dice_to_sum(value) || (rolls && is_rolled_count(value));
}

/* Cards are not independent, but one fold then adds up what each of them scores. */
static const struct node *sum_over_cards(struct model *model, size_t slot, const struct node *cards,
                                         const struct node *body) {
    const struct node *card = dice_model_new_name(model, cards->at);
    const struct node *one =
        dice_model_add(model, &(struct node){.kind = NODE_GROUP, .at = cards->at, OPERANDS(card)});
    const struct node *scores = dice_model_add(
        model, &(struct node){.kind = NODE_EACH,
                              .at = cards->at,
                              OPERANDS(cards, dice_model_let(model, slot, one, body)),
                              .slot = card->slot});
    return dice_model_add(model,
                          &(struct node){.kind = NODE_TOTAL, .at = cards->at, OPERANDS(scores)});
}

/* Each die's tuple takes the name of their sum. */
static const struct node *sum_over_tuples(struct model *model, size_t slot,
                                          const struct node *value, const struct node *body) {
    if (value->kind == NODE_COPIES)
        return dice_total_of_copies(model, value->operands[0],
                                    dice_model_let(model, slot, value->operands[1], body),
                                    value->at);
    struct links members = {0};
    for (size_t i = 0; i < value->count; i++)
        dice_append(&members,
                    value->kind == NODE_CHAIN ? value->links[i] : (struct link){OP_ADD, value->at},
                    sum_over_tuples(model, slot, value->operands[i], body));
    return dice_model_chain(model, members);
}

const struct node *dice_sum_over_dice(struct model *model, size_t slot, const struct node *dice,
                                      const struct node *body) {
    if (is_rolled_count(dice))
        return dice_regroup_copies(
            model, dice_total_of_copies(
                       model, dice,
                       dice_model_let(model, slot, dice_model_number(model, 1, dice->at), body),
                       dice->at));
    if (!dice->is_throw)
        return sum_over_tuples(model, slot, dice, body);
    if (dice->kind == NODE_DRAW)
        return body->random ? dice_model_let(model, slot, dice, body)
                            : sum_over_cards(model, slot, dice, body);
    if (dice->kind == NODE_POOL) {
        struct links members = {0};
        for (size_t i = 0; i < dice->count; i++)
            dice_append(&members, (struct link){OP_ADD, dice->at},
                        dice_sum_over_dice(model, slot, dice->operands[i], body));
        return dice_model_chain(model, members);
    }
    const struct node *one = dice_model_let(
        model, slot, dice_with_operand(model, dice, 0, dice_model_number(model, 1, dice->at)),
        body);
    return dice_total_of_copies(model, dice->operands[0], one, dice->at);
}

const struct node *dice_filters_over(struct model *model, const struct node *throw,
                                     const struct node *dice) {
    return throw == under_filters(throw)
               ? dice
               : dice_with_operand(model, throw, 0,
                                   dice_filters_over(model, throw->operands[0], dice));
}

static const struct node *reading_over(struct model *model, const struct node *reading,
                                       const struct node *dice) {
    return dice_with_operand(model, reading, 0,
                             dice_filters_over(model, reading->operands[0], dice));
}

/* The total or the count of a pool is the sum of those of its members. */
static const struct node *sum_members(struct model *model, const struct node *reading,
                                      const struct node *pool) {
    for (size_t i = 0; i < pool->count; i++)
        if (passes_on(pool->operands[i]))
            return NULL;
    struct links members = {0};
    for (size_t i = 0; i < pool->count; i++)
        dice_append(&members, (struct link){OP_ADD, pool->at},
                    dice_regroup_copies(model, reading_over(model, reading, pool->operands[i])));
    return dice_model_chain(model, members);
}

/* Whether the throw is one die repeated, which has all the methods as it is. */
static bool only_maps_copies(const struct node *throw) {
    while (throw->kind == NODE_EACH)
        throw = throw->operands[0];
    return throw->kind == NODE_COPIES && !explodes_apart(throw->operands[1]);
}

/* `only(9d6, >3)`, added up, is `9#only(1d6, >3)`. NULL if the node is no such sum. */
static const struct node *sum_filtered(struct model *model, const struct node *reading) {
    if ((reading->kind != NODE_TOTAL && reading->kind != NODE_COUNT) || !reading->random ||
        reading->recursive)
        return NULL;
    const struct node *throw = reading->operands[0];
    const struct node *dice = under_filters(throw);
    if (!is_made_of_copies(dice))
        return dice->kind == NODE_POOL && dice->count > 0 && reads_each_value(reading, dice)
                   ? sum_members(model, reading, dice)
                   : NULL;
    if (dice == throw || only_maps_copies(throw) || !dice_has_dice_to_sum(dice))
        return NULL;
    const size_t slot = model->slot_count++;
    const struct node *body = reading_over(model, reading, dice_model_variable(model, slot, dice));
    return dice_is_additive(body, slot, dice) ? dice_sum_over_dice(model, slot, dice, body) : NULL;
}

/* For fewer dice, Horner's rule over the count is quicker than a power of so wide a die. */
enum { MANY_COUNTED_DICE = 200 };

const struct node *dice_regroup_copies(struct model *model, const struct node *node) {
    const struct node *filtered = sum_filtered(model, node);
    if (filtered)
        return filtered;
    if (node->kind == NODE_BINOMIAL || !repeats_rolls(node, SIZE_MAX))
        return node;
    const struct node *count = rolls_in(node)->operands[0];
    if (count->kind == NODE_BINOMIAL)
        count = dice_as_trials(model, count);
    if (!is_reading(count) || !is_count(count) || count->operands[0]->kind != NODE_COPIES)
        return node;
    const struct node *dice = count->operands[0];
    const struct node *many = dice->operands[0];
    if (many->random || many->need_count > 0 ||
        (many->kind == NODE_NUMBER && many->number < MANY_COUNTED_DICE))
        return node;
    count = dice_with_operand(
        model, count, 0, dice_with_operand(model, dice, 0, dice_model_number(model, 1, dice->at)));
    return dice_total_of_copies(
        model, many,
        dice_with_operand(model, node, 0, dice_with_operand(model, node->operands[0], 0, count)),
        node->at);
}
