#include "model/additive_parts.h"

#include "base/integer.h"
#include "base/memory.h"
#include "model/additive.h"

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
            simple = (i == 0 || is_ring_operation(node->links[i].op)) &&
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

static const struct node *name_parts(const struct node *node, void *data);

/* Takes over the terms of a sum. Those that are parts become one. */
static const struct node *name_terms(struct splitter *splitter, struct links terms) {
    struct model *model = splitter->model;
    struct links parts = {0};
    struct links rest = {0};
    enum operation first = OP_ADD;
    for (size_t i = 0; i < terms.count; i++) {
        const struct link link = terms.links[i];
        if (!is_part(terms.operands[i], splitter)) {
            dice_append_term(model, &rest, link, name_parts(terms.operands[i], splitter));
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

static const struct node *name_parts(const struct node *node, void *data) {
    struct splitter *splitter = data;
    struct model *model = splitter->model;
    if (!enters(node, splitter) || node->count == 0 || splitter->parts.count > MOST_PARTS)
        return node;
    if (is_part(node, splitter))
        return name_part(splitter, node);
    if (is_sum(node) && has_part(node, splitter)) {
        struct links terms = {0};
        dice_append_terms(&terms, node, OP_ADD);
        return name_terms(splitter, terms);
    }
    if (is_comparing(node) && has_part(node->operands[0], splitter) &&
        has_part(node->operands[1], splitter))
        return dice_with_operands(
            model, node,
            (const struct node *[]){name_terms(splitter, dice_terms_of_difference(node)),
                                    dice_model_number(model, 0, node->at)});
    return dice_mapped(model, node, name_parts, splitter);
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
    name_parts(body, &splitter);
    /* The second pass must find the same parts, so the first has to have seen them all. */
    if (splitter.visits > MOST_REWRITE_VISITS ||
        !merges_enough(parts->count, splitter.readings.count) ||
        (parts->count > 1 && !is_bounded(value)))
        return NULL;
    splitter.sums = dice_model_new_name(model, body->at);
    splitter.visits = 0;
    body = name_parts(body, &splitter);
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
