#include "model/unroll.h"

#include <limits.h>

#include "base/memory.h"
#include "model/copy.h"
#include "model/marks.h"

enum { MOST_UNROLLED_NODES = 1500, MOST_SURVEYED_NODES = 2000 };

struct survey {
    const struct definition *definition;
    uint64_t unbounded; /* a bit for each parameter that may get an unbounded value */
    bool stops_by_them;
    size_t visits;
};

/* Whether it multiplies a name by a roll, which soon gives as many states. */
static bool multiplies_name(const struct node *node) {
    bool named = false;
    for (size_t i = 0; node->kind == NODE_CHAIN && node->random && i < node->count; i++) {
        const struct node *operand = node->operands[i];
        const bool is_factor =
            i > 0 && (node->links[i].op == OP_MULTIPLY || node->links[i].op == OP_RATIO);
        if (multiplies_name(operand) ||
            (is_factor && (operand->random ? named : operand->need_count > 0)))
            return true;
        named |= !operand->random && operand->need_count > 0;
    }
    return false;
}

/* A guess, which decides only the method. The names that may have such a value are marked. */
static bool is_unbounded(const struct node *node, const struct marks *names) {
    const enum operation last = node->kind == NODE_CHAIN ? node->links[node->count - 1].op : OP_ADD;
    if (is_comparison(last) ||
        (last == OP_MODULO && !is_unbounded(node->operands[node->count - 1], names)))
        return false;
    if (last == OP_MIN && node->count == 2)
        return is_unbounded(node->operands[0], names) && is_unbounded(node->operands[1], names);
    return node->explodes || node->waits || needs_marked(node, names) || multiplies_name(node);
}

static void survey_calls(struct survey *survey, const struct node *node,
                         const struct marks *names) {
    if (!node->recursive || ++survey->visits > MOST_SURVEYED_NODES)
        return;
    if (node->kind == NODE_IF && needs_marked(node->operands[0], names))
        survey->stops_by_them = true;
    for (size_t i = 0; i < node->count; i++) {
        const struct node *operand = node->operands[i];
        if (node->kind == NODE_CALL && node->definition == survey->definition &&
            is_unbounded(operand, names))
            survey->unbounded |= (uint64_t)1 << i;
        const bool names_value = node->kind == NODE_LET && i == 1;
        const struct marks own = {names_value ? node->slot : SIZE_MAX,
                                  names_value && is_unbounded(node->operands[0], names), names};
        survey_calls(survey, operand, &own);
    }
}

bool dice_is_worth_unrolling(const struct definition *definition) {
    const struct node *body = definition->body;
    struct marks parameters[CHAR_BIT * sizeof(uint64_t)];
    if (definition->parameter_count == 0 || definition->parameter_count > COUNT_OF(parameters))
        return false;
    struct survey survey = {.definition = definition};
    for (uint64_t before = UINT64_MAX; survey.unbounded != before;) {
        before = survey.unbounded;
        for (size_t i = 0; i < definition->parameter_count; i++)
            parameters[i] = (struct marks){definition->first_slot + i, (int64_t)(before >> i & 1),
                                           i > 0 ? &parameters[i - 1] : NULL};
        survey_calls(&survey, body, &parameters[definition->parameter_count - 1]);
    }
    return survey.unbounded != 0 && !survey.stops_by_them;
}

const struct node *dice_unrolled(struct model *model, const struct node *call) {
    const struct node *node =
        dice_copy(&(struct copier){model, MOST_UNROLLED_NODES, call->definition}, call);
    return node && !node->recursive && node->depth <= MAX_MODEL_DEPTH / 4 ? node : NULL;
}

/* Another definition of the cycle that the node calls, or NULL. */
static const struct definition *partner_in(const struct node *node, struct survey *survey) {
    if (!node->recursive || ++survey->visits > MOST_SURVEYED_NODES)
        return NULL;
    const struct definition *own = survey->definition;
    if (node->kind == NODE_CALL && node->definition != own && node->definition->cycle == own->cycle)
        return node->definition;
    const struct definition *partner = NULL;
    for (size_t i = 0; !partner && i < node->count; i++)
        partner = partner_in(node->operands[i], survey);
    return partner;
}

const struct node *dice_without_partners(struct model *model, const struct definition *definition) {
    struct survey survey = {.definition = definition};
    struct copier copier = {model, MOST_UNROLLED_NODES, NULL};
    const struct node *body = definition->body;
    while (body && (copier.unrolled = partner_in(body, &survey)) != NULL)
        body = dice_copy(&copier, body);
    return body && body != definition->body && body->depth <= MAX_MODEL_DEPTH / 4 ? body : NULL;
}
