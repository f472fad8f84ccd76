#include "model/additive.h"

#include "base/integer.h"
#include "base/memory.h"

/* ---- A body that is additive as a whole. ---- */

/* Whether the throw is the slot's, with each value kept, dropped or replaced on its own. */
static bool follows_each_value(const struct node *throw, size_t slot) {
    if (throw->kind == NODE_ONLY || throw->kind == NODE_EACH)
        return !needs_slot(throw->operands[1], slot) &&
               follows_each_value(throw->operands[0], slot);
    return throw->kind == NODE_VARIABLE && throw->slot == slot;
}

bool dice_is_linear_in(const struct node *node, size_t slot) {
    if (node->kind == NODE_NEGATE || is_sum(node))
        return true;
    size_t users = 0;
    for (size_t i = 0; node->kind == NODE_CHAIN && i < node->count; i++) {
        const enum operation op = i > 0 ? node->links[i].op : OP_MULTIPLY;
        const bool uses = needs_slot(node->operands[i], slot);
        if (op != OP_MULTIPLY && (op != OP_RATIO || uses))
            return false;
        users += uses;
    }
    return users == 1;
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

/* For an additive node: whether each die adds a whole number to it that is not negative. */
static bool is_tally(const struct node *node, size_t slot) {
    if (node->kind == NODE_NUMBER)
        return node->number >= 0;
    if (node->kind != NODE_CHAIN)
        return needs_slot(node, slot) &&
               (node->kind == NODE_BINOMIAL || (node->kind == NODE_COUNT && node->count <= 2));
    for (size_t i = 0; i < node->count; i++) {
        const enum operation op = i > 0 ? node->links[i].op : OP_ADD;
        if (op == OP_SUBTRACT ? i > 1 || !counts_no_fewer(node->operands[0], node->operands[1])
                              : op == OP_RATIO || !is_tally(node->operands[i], slot))
            return false;
    }
    return true;
}

/* The count, if the node adds up something for each of a number of like rolls; or NULL. */
static const struct node *rolls_counted(const struct node *node, size_t slot) {
    const struct node *rolls = is_reading(node) ? node->operands[0] : node;
    if (node->conditional || node->recursive ||
        (rolls == node ? node->kind != NODE_BINOMIAL
                       : rolls->kind != NODE_COPIES || !reads_each_value(node, rolls)) ||
        needs_slot(rolls->operands[1], slot))
        return NULL;
    for (size_t i = 1; i < node->count; i++)
        if (needs_slot(node->operands[i], slot))
            return NULL;
    return rolls->operands[0];
}

bool dice_is_additive(const struct node *node, size_t slot, const struct node *value) {
    const struct node *count = rolls_counted(node, slot);
    if (count)
        return dice_is_additive(count, slot, value) && is_tally(count, slot);
    if (node->kind == NODE_PART)
        return node->operands[0]->kind == NODE_VARIABLE && node->operands[0]->slot == slot &&
               is_sum_of_tuples(value);
    const bool reads = reads_each_value(node, value);
    if (reads ? node->random || !follows_each_value(node->operands[0], slot)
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

bool dice_has_dice_to_sum(const struct node *value) {
    return value->kind == NODE_DRAW || is_sum_of_tuples(value) ||
           (is_made_of_copies(value) &&
            !(value->operands[0]->kind == NODE_NUMBER && value->operands[0]->number <= 1));
}

/* Cards are not independent, but one fold then adds up what each of them scores. */
static const struct node *sum_over_cards(struct model *model, size_t slot, const struct node *cards,
                                         const struct node *body) {
    const struct node *card = dice_model_add(
        model, &(struct node){.kind = NODE_VARIABLE, .at = cards->at, .slot = model->slot_count++});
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

/* Whether its form shows that every value is a whole number and not negative. */
static bool is_count(const struct node *node) {
    if (node->kind == NODE_TOTAL && node->operands[0]->kind == NODE_COPIES)
        return is_count(node->operands[0]->operands[1]);
    if (node->kind == NODE_EXPLODE && !node->explosion.penetrates)
        return is_count(node->operands[0]);
    return node->kind == NODE_DIE || node->kind == NODE_BINOMIAL ||
           (node->kind == NODE_COUNT && node->count <= 2);
}

/* For fewer dice, Horner's rule over the count is quicker than a power of so wide a die. */
enum { MANY_COUNTED_DICE = 200 };

const struct node *dice_regroup_copies(struct model *model, const struct node *node) {
    const struct node *count = rolls_counted(node, SIZE_MAX);
    const struct node *dice =
        count && is_reading(count) && is_count(count) ? count->operands[0] : NULL;
    if (!dice || dice->kind != NODE_COPIES || node->kind == NODE_BINOMIAL)
        return node;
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

static void append_terms(struct links *chain, const struct node *node, enum operation op) {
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
    append_terms(&terms, comparison->operands[0], OP_ADD);
    append_terms(&terms, comparison->operands[1], OP_SUBTRACT);
    return terms;
}

/* ---- A body with additive parts. ---- */

/* The sum of tuples fills a dense grid. */
enum { MOST_PARTS = 3, MOST_FACTOR = 10 };

/* Different nodes, as far as there is room. */
struct node_set {
    const struct node *each[2 * MOST_PARTS];
    size_t count;
};

struct splitter {
    struct model *model;
    size_t slot;
    const struct node *value;
    struct node_set parts, readings;
    const struct node *whole; /* the let's body */
    const struct node *sums;  /* the variable that holds them; NULL while the parts are gathered */
    size_t visits;
};

/* Whether the numbers of dice are fixed and, if `plain_faces`, the faces are 1, 2, 3 and so on. */
static bool is_regular(const struct node *dice, bool plain_faces) {
    if (dice->kind == NODE_COPIES)
        return !dice->operands[0]->random && (!plain_faces || dice->operands[1]->kind == NODE_DIE);
    for (size_t i = 0; dice->kind != NODE_DRAW && i < dice->count; i++)
        if (!is_regular(dice->operands[i], plain_faces))
            return false;
    return dice->kind != NODE_DRAW;
}

/* A name from outside the let, which is no text. */
static bool is_threshold(const struct node *operand, const struct node *test,
                         const struct splitter *splitter) {
    return test->kind == NODE_TEST && operand->kind == NODE_VARIABLE &&
           needs_slot(splitter->whole, operand->slot) && splitter->model->text_count == 0;
}

/* Whether it is made of small whole numbers and cannot fail, since a part is found even where a
 * condition would have ruled it out. */
static bool is_simple(const struct node *node, struct splitter *splitter) {
    const enum node_kind kind = node->kind;
    bool simple = ++splitter->visits <= MOST_REWRITE_VISITS &&
                  (kind == NODE_NUMBER || kind == NODE_NEGATE || kind == NODE_CHAIN ||
                   kind == NODE_TEST || kind == NODE_COUNT || kind == NODE_ONLY ||
                   kind == NODE_PART || (kind == NODE_VARIABLE && node->slot == splitter->slot) ||
                   (kind == NODE_TOTAL && is_regular(splitter->value, true)));
    for (size_t i = 0; simple && i < node->count; i++) {
        const struct node *operand = node->operands[i];
        if (kind == NODE_CHAIN)
            simple = (i == 0 || adds_or_subtracts(node->links[i].op) ||
                      node->links[i].op == OP_MULTIPLY) &&
                     (operand->kind != NODE_NUMBER || magnitude(operand->number) <= MOST_FACTOR);
        simple = simple && (is_threshold(operand, node, splitter) || is_simple(operand, splitter));
    }
    return simple;
}

/* For simple nodes. */
static bool are_alike(const struct node *a, const struct node *b) {
    bool alike = a->kind == b->kind && a->count == b->count &&
                 (a->kind != NODE_NUMBER || a->number == b->number) &&
                 (a->kind != NODE_VARIABLE || a->slot == b->slot) &&
                 (a->kind != NODE_PART ||
                  (a->part.index == b->part.index && a->part.length == b->part.length)) &&
                 (a->kind != NODE_TEST ||
                  (a->test.kind == b->test.kind && a->test.comparison == b->test.comparison));
    for (size_t i = 0; alike && i < a->count; i++)
        alike = (a->kind != NODE_CHAIN || i == 0 || a->links[i].op == b->links[i].op) &&
                are_alike(a->operands[i], b->operands[i]);
    return alike;
}

/* Adds the node if it is new. */
static size_t place_in(struct node_set *set, const struct node *node) {
    size_t place = 0;
    while (place < set->count && !are_alike(set->each[place], node))
        place++;
    if (place == set->count && place < COUNT_OF(set->each))
        set->each[set->count++] = node;
    return place;
}

static void gather_readings(struct node_set *readings, const struct node *part) {
    const bool reads = is_reading(part) || part->kind == NODE_PART;
    if (reads)
        place_in(readings, part);
    for (size_t i = 0; !reads && i < part->count; i++)
        gather_readings(readings, part->operands[i]);
}

static bool is_part(const struct node *node, struct splitter *splitter) {
    return needs_slot(node, splitter->slot) && is_simple(node, splitter) &&
           dice_is_additive(node, splitter->slot, splitter->value);
}

/* Whether a rewrite of the slot's uses should look inside. */
static bool enters(const struct node *node, struct splitter *splitter) {
    return needs_slot(node, splitter->slot) && slot_filled_by(node) != splitter->slot &&
           ++splitter->visits <= MOST_REWRITE_VISITS;
}

static bool counts_fixed_dice(const struct node *node, const struct splitter *splitter) {
    const struct node *dice = splitter->value;
    return node->kind == NODE_COUNT && node->count == 1 &&
           node->operands[0]->kind == NODE_VARIABLE && dice->kind == NODE_COPIES &&
           dice->operands[0]->kind == NODE_NUMBER && !explodes_apart(dice->operands[1]);
}

static const struct node *without_names(struct splitter *splitter, const struct node *node) {
    if (node->count == 0 || !enters(node, splitter))
        return node;
    if (counts_fixed_dice(node, splitter))
        return splitter->value->operands[0];
    const struct node **operands = dice_operands_of(node);
    const struct node *first = operands[0] = without_names(splitter, operands[0]);
    const struct node *body =
        node->kind == NODE_LET && needs_slot(first, splitter->slot) &&
                (first->kind == NODE_VARIABLE || is_part(first, splitter))
            ? dice_substituted(splitter->model, operands[1], node->slot, first)
            : NULL;
    if (body && !needs_slot(body, node->slot)) {
        dice_free(operands);
        return without_names(splitter, body);
    }
    for (size_t i = 1; i < node->count; i++)
        operands[i] = without_names(splitter, operands[i]);
    node = dice_with_operands(splitter->model, node, operands);
    dice_free(operands);
    return node;
}

static const struct node *name_part(struct splitter *splitter, const struct node *part) {
    const size_t place = place_in(&splitter->parts, part);
    gather_readings(&splitter->readings, part);
    if (!splitter->sums || splitter->parts.count == 1)
        return splitter->sums ? splitter->sums : part;
    return dice_model_add(splitter->model, &(struct node){.kind = NODE_PART,
                                                          .at = part->at,
                                                          OPERANDS(splitter->sums),
                                                          .part = {place, splitter->parts.count}});
}

static const struct node *name_parts(struct splitter *splitter, const struct node *node);

/* Takes over the terms of a sum. Those that are parts become one. */
static const struct node *name_terms(struct splitter *splitter, struct links terms) {
    struct model *model = splitter->model;
    struct links parts = {0};
    struct links rest = {0};
    enum operation first = OP_ADD;
    for (size_t i = 0; i < terms.count; i++) {
        const struct link link = terms.links[i];
        if (!is_part(terms.operands[i], splitter)) {
            dice_append_term(model, &rest, link, name_parts(splitter, terms.operands[i]));
            continue;
        }
        first = parts.count == 0 ? link.op : first;
        dice_append(&parts, (struct link){link.op == first ? OP_ADD : OP_SUBTRACT, link.at},
                    terms.operands[i]);
    }
    if (parts.count > 0)
        dice_append_term(model, &rest, (struct link){first, terms.links->at},
                         name_part(splitter, dice_model_chain(model, parts)));
    dice_free(terms.operands);
    dice_free(terms.links);
    return dice_model_chain(model, rest);
}

/* Whether it is a part, or a sum with one among its terms. */
static bool has_part(const struct node *node, struct splitter *splitter) {
    for (size_t i = 0; is_sum(node) && i < node->count; i++)
        if (is_part(node->operands[i], splitter))
            return true;
    return is_part(node, splitter);
}

static const struct node *name_parts(struct splitter *splitter, const struct node *node) {
    struct model *model = splitter->model;
    if (!enters(node, splitter) || node->count == 0 || splitter->parts.count > MOST_PARTS)
        return node;
    if (is_part(node, splitter))
        return name_part(splitter, node);
    if (is_sum(node) && has_part(node, splitter)) {
        struct links terms = {0};
        append_terms(&terms, node, OP_ADD);
        return name_terms(splitter, terms);
    }
    if (is_comparing(node) && has_part(node->operands[0], splitter) &&
        has_part(node->operands[1], splitter))
        return dice_with_operands(
            model, node,
            (const struct node *[]){name_terms(splitter, dice_terms_of_difference(node)),
                                    dice_model_number(model, 0, node->at)});
    const struct node **operands = dice_operands_of(node);
    for (size_t i = 0; i < node->count; i++)
        operands[i] = name_parts(splitter, operands[i]);
    node = dice_with_operands(model, node, operands);
    dice_free(operands);
    return node;
}

/* A fold is quicker for a lone reading, which it stops counting at a cutoff. So all the parts but
 * one have to merge readings. */
static bool merges_enough(size_t parts, size_t readings) {
    return parts > 0 && parts <= MOST_PARTS && readings + 1 >= 2 * parts;
}

static bool may_have_parts(const struct node *value, const struct node *body) {
    return dice_has_dice_to_sum(value) && is_regular(value, false) &&
           (!value->is_throw || dice_is_numeric(value)) && !body->is_throw && !body->chooses;
}

const struct node *dice_without_named_parts(struct model *model, size_t slot,
                                            const struct node *value, const struct node *body) {
    return may_have_parts(value, body)
               ? without_names(&(struct splitter){model, slot, value, .whole = body}, body)
               : body;
}

const struct node *dice_sum_parts_over_dice(struct model *model, size_t slot,
                                            const struct node *value, const struct node *body) {
    if (!may_have_parts(value, body))
        return NULL;
    struct splitter splitter = {model, slot, value, .whole = body};
    const struct node_set *parts = &splitter.parts;
    name_parts(&splitter, body);
    /* The second pass must find the same parts, so the first has to have seen them all. */
    if (splitter.visits > MOST_REWRITE_VISITS ||
        !merges_enough(parts->count, splitter.readings.count) ||
        (parts->count > 1 && !is_bounded(value)))
        return NULL;
    splitter.sums = dice_model_add(
        model, &(struct node){.kind = NODE_VARIABLE, .at = body->at, .slot = model->slot_count++});
    splitter.visits = 0;
    body = name_parts(&splitter, body);
    if (needs_slot(body, slot) || body->depth > MAX_MODEL_DEPTH)
        return NULL;
    const struct node *each =
        parts->count == 1 ? parts->each[0]
                          : dice_model_add(model, &(struct node){.kind = NODE_TUPLE,
                                                                 .at = body->at,
                                                                 .operands = splitter.parts.each,
                                                                 .count = parts->count});
    return dice_model_let(model, splitter.sums->slot, dice_sum_over_dice(model, slot, value, each),
                          body);
}
