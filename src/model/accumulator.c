#include "model/accumulator.h"

#include "base/integer.h"
#include "base/memory.h"
#include "model/edit.h"
#include "model/sink.h"
#include "model/slope.h"

enum { MOST_VISITS_OF_RECURSION = 2000 };

/* Whether the node is small, and calls no other definition of the same cycle. */
static bool calls_only_itself(const struct node *node, const struct definition *definition,
                              size_t *visits) {
    if (!node->recursive)
        return true;
    bool only = ++*visits <= MOST_VISITS_OF_RECURSION &&
                (node->kind != NODE_CALL || node->definition == definition ||
                 node->definition->cycle != definition->cycle);
    for (size_t i = 0; only && i < node->count; i++)
        only = calls_only_itself(node->operands[i], definition, visits);
    return only;
}

/* The body's slope, if calls with that slope give it that slope; otherwise 0. */
static int64_t slope_in(const struct node *body, const struct definition *definition,
                        size_t parameter) {
    const struct marks name = {definition->first_slot + parameter, 1, NULL};
    struct slope_trial trial = {MOST_VISITS_OF_RECURSION, definition, parameter, ANY_SLOPE};
    const int64_t slope = trial.slope = dice_slope_of(body, &name, &trial);
    trial.visits = MOST_VISITS_OF_RECURSION;
    return magnitude(slope) <= STEEPEST && slope == dice_slope_of(body, &name, &trial) ? slope : 0;
}

/* ---- The new definition. ---- */

/* A term for each accumulator, and then the call with 0 for those. */
static const struct node *call_with_zeros(struct model *model, const struct node *call,
                                          const struct accumulation *to) {
    const struct link add = {OP_ADD, call->at};
    const struct node **operands = dice_operands_of(call);
    struct links terms = {0};
    for (size_t i = 0; i < call->count; i++) {
        const int64_t slope = to->slopes[i];
        if (slope == 0)
            continue;
        dice_append(&terms, add,
                    slope == 1 ? operands[i]
                               : dice_model_pair(model, operands[i], OP_MULTIPLY,
                                                 dice_model_number(model, slope, call->at)));
        operands[i] = dice_model_number(model, 0, operands[i]->at);
    }
    dice_append(&terms, add,
                dice_model_add(model, &(struct node){.kind = NODE_CALL,
                                                     .at = call->at,
                                                     .operands = operands,
                                                     .count = call->count,
                                                     .definition = to->definition}));
    dice_free(operands);
    return dice_model_chain(model, terms);
}

/* `let t = X in t + f(0)`, which is what `f(n + X)` has become, is `X + f(0)`. */
static const struct node *without_name(struct model *model, const struct node *let) {
    const struct node *sum = let->operands[1];
    size_t user = SIZE_MAX;
    for (size_t i = 0; is_sum(sum) && i < sum->count; i++) {
        if (!needs_slot(sum->operands[i], let->slot))
            continue;
        if (user != SIZE_MAX || sum->operands[i]->recursive)
            return let;
        user = i;
    }
    const struct node *term =
        user == SIZE_MAX ? NULL
                         : dice_sink_let(model, let->slot, let->operands[0], sum->operands[user]);
    return term ? dice_with_operand(model, sum, user, term) : let;
}

struct redirection {
    struct model *model;
    const struct definition *from;
    const struct accumulation *to;
};

static const struct node *redirected(const struct node *node, void *data) {
    const struct redirection *calls = data;
    if (node->kind == NODE_CALL && node->definition == calls->from)
        return call_with_zeros(calls->model, node, calls->to);
    if (!node->recursive || node->count == 0)
        return node;
    node = dice_mapped(calls->model, node, redirected, data);
    return node->kind == NODE_LET ? without_name(calls->model, node) : node;
}

static void redefine(struct accumulation *result, struct model *model,
                     const struct definition *definition, const struct node *body) {
    /* Its calls take their flags from the body that it has at first. */
    struct definition *plain = dice_model_redefine(model, definition, body);
    result->definition = plain;
    plain->body = redirected(body, &(struct redirection){model, definition, result});
}

/* False if it has no accumulator. */
static bool take_out_accumulators(struct accumulation *result, struct model *model,
                                  const struct definition *definition, const struct node *body) {
    const struct node *zeroed = body;
    for (size_t i = 0; i < definition->parameter_count; i++) {
        result->slopes[i] = slope_in(body, definition, i);
        if (result->slopes[i] != 0)
            zeroed = dice_substituted(model, zeroed, definition->first_slot + i,
                                      dice_model_number(model, 0, body->at));
    }
    if (zeroed != body)
        redefine(result, model, definition, zeroed);
    return zeroed != body;
}

/* ---- A loop with one end, which is no sum. ---- */

/* Counts the results that are not calls of the definition itself, and sets `end` to one. A call in
 * any other place makes them too many. */
static size_t count_ends(const struct node **end, const struct node *node,
                         const struct definition *definition) {
    if (!node->recursive) {
        *end = node;
        return 1;
    }
    if (node->kind == NODE_CALL && node->definition == definition)
        return 0;
    if ((node->kind != NODE_LET && node->kind != NODE_IF) || node->operands[0]->recursive)
        return 2;
    size_t count = 0;
    for (size_t i = 1; i < node->count; i++)
        count += count_ends(end, node->operands[i], definition);
    return count;
}

static const struct node *with_end(struct model *model, const struct node *node,
                                   const struct node *end) {
    if (!node->recursive)
        return end;
    for (size_t i = 1; node->kind != NODE_CALL && i < node->count; i++)
        node = dice_with_operand(model, node, i, with_end(model, node->operands[i], end));
    return node;
}

static const struct node *first_name(const struct node *node) {
    size_t i = 0;
    while (i < node->count && !needs_slot(node->operands[i], node->needs[0]))
        i++;
    return i < node->count && node->operands[i]->need_count == 1 ? first_name(node->operands[i])
                                                                 : node;
}

/* The loop gives the one name that its end reads, or the difference that it compares, and the rest
 * of the end is made of that outside. */
static bool take_out_end(struct accumulation *result, struct model *model,
                         const struct definition *definition, const struct node *body) {
    const struct node *end = NULL;
    if (count_ends(&end, body, definition) != 1 || end->random || end->is_throw ||
        end->need_count == 0)
        return false;
    const struct node *given = end->need_count == 1 ? first_name(end) : NULL;
    const bool compares = !given && is_comparing(end) && dice_is_numeric(end->operands[0]) &&
                          dice_is_numeric(end->operands[1]);
    if (compares)
        given = dice_model_chain(model, dice_terms_of_difference(end));
    if (!given || (!compares && given->kind != NODE_VARIABLE) ||
        !take_out_accumulators(result, model, definition, with_end(model, body, given)))
        return false;
    const struct node *name = dice_model_variable(model, result->slot = model->slot_count++, given);
    result->end =
        compares
            ? dice_with_operands(
                  model, end, (const struct node *[]){name, dice_model_number(model, 0, end->at)})
            : dice_renamed(model, end, given->slot, name->slot);
    return true;
}

struct accumulation dice_accumulation_of(struct model *model, const struct definition *definition,
                                         const struct node *body) {
    struct accumulation result = {
        definition, .slopes = dice_alloc(definition->parameter_count, sizeof *result.slopes)};
    const bool taken = calls_only_itself(body, definition, &(size_t){0}) &&
                       (take_out_accumulators(&result, model, definition, body) ||
                        take_out_end(&result, model, definition, body));
    if (!taken && body != definition->body)
        redefine(&result, model, definition, body);
    return result;
}

const struct node *dice_call_accumulating(struct model *model, const struct node *call,
                                          const struct accumulation *accumulation) {
    if (accumulation->definition == call->definition)
        return call;
    call = call_with_zeros(model, call, accumulation);
    if (!accumulation->end)
        return call;
    /* Each call has a slot of its own, since one let may move into another. */
    const size_t slot = model->slot_count++;
    const struct node *end = dice_renamed(model, accumulation->end, accumulation->slot, slot);
    const struct node *sunk = dice_sink_let(model, slot, call, end);
    return sunk ? sunk : dice_model_let(model, slot, call, end);
}
