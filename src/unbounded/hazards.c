/* Operands that may leave their domain beyond a truncation, such as a divisor that is 0 far out. */
#include "model/build.h"

#include "phase/phase.h"
#include "unbounded/refinement.h"

/* ---- The slice of a roll that leads to a hazard. ----
 *
 * It has the names and conditions on the way to the operand, and its own conditions hold just if
 * the operand is then outside its domain. */

enum detail {
    WHOLE_SLICE,
    OWN_CONDITIONS, /* it has only those on the operand's own names */
    FREE_NAMES      /* each name may also be any whole number */
};

struct slicing {
    struct model *model;
    const struct hazard *hazard;
    enum detail detail;
    bool exact;                 /* no name has been taken to be any whole number */
    const struct node **slices; /* by node id; NULL if it does not lead to the operand */
    bool *visited;
};

static const struct node *add(struct slicing *slicing, struct node shape) {
    shape.at = slicing->hazard->at;
    return dice_model_add(slicing->model, &shape);
}

static const struct node *number(struct slicing *slicing, double value) {
    if (value == floor(value) && fabs(value) < 0x1p62)
        return add(slicing, (struct node){NODE_NUMBER, .number = (int64_t)value});
    struct node shape = {.kind = NODE_FRACTION};
    mpq_init(shape.fraction);
    mpq_set_d(shape.fraction, value);
    return add(slicing, shape);
}

static const struct node *apply(struct slicing *slicing, const struct node *a, enum operation op,
                                const struct node *b) {
    struct link *links = dice_alloc(2, sizeof *links);
    links[1] = (struct link){op, slicing->hazard->at};
    return add(slicing, (struct node){NODE_CHAIN, OPERANDS(a, b), .links = links});
}

static const struct node *outside_domain(struct slicing *slicing) {
    const struct range forbidden = slicing->hazard->forbidden;
    const enum operation op = range_is_point(forbidden) ? OP_EQUAL
                              : isinf(forbidden.low)    ? OP_AT_MOST
                                                        : OP_AT_LEAST;
    const struct node *bound = number(slicing, op == OP_AT_MOST ? forbidden.high : forbidden.low);
    return add(slicing, (struct node){NODE_GIVEN, OPERANDS(number(slicing, 1),
                                                           apply(slicing, slicing->hazard->operand,
                                                                 op, bound))});
}

/* A NULL value is any whole number. */
static const struct node *with_name(struct slicing *slicing, size_t slot, const struct node *value,
                                    const struct node *slice) {
    if (!slice || (!needs_slot(slice, slot) && !(value && value->conditional)))
        return slice;
    if (!value || (slicing->detail == FREE_NAMES && value->random && !value->is_throw)) {
        const struct node *wait =
            add(slicing, (struct node){NODE_NEGBINOMIAL,
                                       OPERANDS(number(slicing, 1), number(slicing, 0.5))});
        value = apply(slicing, wait, OP_SUBTRACT, wait);
        slicing->exact = false;
    }
    return add(slicing, (struct node){NODE_LET, OPERANDS(value, slice), .slot = slot});
}

static const struct node *with_condition(struct slicing *slicing, const struct node *condition,
                                         bool met, const struct node *slice) {
    bool related = slicing->detail == WHOLE_SLICE;
    for (size_t i = 0; slice && i < slice->need_count; i++)
        related |= needs_slot(condition, slice->needs[i]);
    if (!slice || !related)
        return slice;
    if (!met)
        condition = add(slicing, (struct node){NODE_NOT, OPERANDS(condition)});
    return add(slicing, (struct node){NODE_GIVEN, OPERANDS(slice, condition)});
}

static const struct node *either(struct slicing *slicing, const struct node *a,
                                 const struct node *b) {
    if (!a || !b)
        return a ? a : b;
    const struct node *coin = add(
        slicing, (struct node){NODE_BINOMIAL, OPERANDS(number(slicing, 1), number(slicing, 0.5))});
    return add(slicing, (struct node){NODE_IF, OPERANDS(coin, a, b)});
}

static const struct node *slice_of(const struct node *node, struct slicing *slicing);

static const struct node *slice_of_operand(const struct node *node, size_t i,
                                           struct slicing *slicing) {
    const struct node *slice = slice_of(node->operands[i], slicing);
    if (node->kind == NODE_IF && i > 0)
        return with_condition(slicing, node->operands[0], i == 1, slice);
    if (node->kind == NODE_GIVEN && i == 0)
        return with_condition(slicing, node->operands[1], true, slice);
    if (slot_filled_by(node) == SIZE_MAX || i + 1 < node->count)
        return slice;
    return with_name(slicing, slot_filled_by(node),
                     node->kind == NODE_LET ? node->operands[0] : NULL, slice);
}

/* A recursive definition may be given any arguments. */
static const struct node *slice_of(const struct node *node, struct slicing *slicing) {
    if (slicing->visited[node->id])
        return slicing->slices[node->id];
    slicing->visited[node->id] = true;
    const struct node *slice = NULL;
    if (node->kind == NODE_CALL) {
        const struct definition *definition = node->definition;
        slice = slice_of(definition->body, slicing);
        for (size_t i = node->count; i-- > 0;)
            slice = with_name(slicing, definition->first_slot + i,
                              definition->cycle ? NULL : node->operands[i], slice);
    }
    for (size_t i = 0; i < node->count; i++) {
        slice = either(slicing, slice, slice_of_operand(node, i, slicing));
        if (node->operands[i] == slicing->hazard->operand)
            slice = either(slicing, slice, outside_domain(slicing));
    }
    return slicing->slices[node->id] = slice;
}

/* ---- Deciding a hazard. ---- */

enum verdict { UNTRIED, RULED_OUT, OUT_OF_REACH, SUSPECTED, CONFIRMED };

/* Out of reach if the slice is of no phase type, and suspected if that takes too long. */
static bool try_slice(enum verdict *verdict, const struct hazard *hazard, enum detail detail,
                      double seconds, struct evaluator *outer) {
    const struct model *model = outer->model;
    struct slicing slicing = {dice_model_derive(model),
                              hazard,
                              detail,
                              true,
                              dice_alloc(model->node_count, sizeof(struct node *)),
                              dice_alloc(model->node_count, sizeof(bool))};
    const struct node *slice = slicing.model->root = slice_of(model->root, &slicing);
    enum attempt result = ATTEMPT_UNSUITED;
    *verdict = OUT_OF_REACH;
    if (slice && slice->need_count == 0 && slice->depth < MAX_MODEL_DEPTH) {
        struct evaluator evaluator;
        bool possible = true;
        dice_evaluator_init(&evaluator, slicing.model, outer->toolkit, outer->work.context);
        evaluator.depth = outer->depth;
        dice_restart(&evaluator, FIRST_TRUNCATION, 0);
        const double quota = dice_limit_work(seconds, &evaluator);
        const enum attempt found = dice_is_possible(&possible, slice, &evaluator);
        result = dice_unlimit_work(found, quota, &evaluator);
        dice_evaluator_free(&evaluator);
        if (found != ATTEMPT_UNSUITED)
            *verdict = result == ATTEMPT_DONE && !possible       ? RULED_OUT
                       : result == ATTEMPT_DONE && slicing.exact ? CONFIRMED
                                                                 : SUSPECTED;
    }
    dice_model_free(slicing.model);
    dice_free((void *)slicing.slices);
    dice_free(slicing.visited);
    return result != ATTEMPT_FAILED || outer->work.context->status == DICE_BAD_INPUT;
}

/* A slice with less detail is quicker, and stands in for one that cannot be decided. */
static bool judge(enum verdict *verdict, const struct hazard *hazard, double seconds,
                  struct evaluator *evaluator) {
    enum verdict rough = OUT_OF_REACH;
    if ((hazard->guarded || hazard->faint) &&
        !try_slice(&rough, hazard, hazard->guarded ? FREE_NAMES : OWN_CONDITIONS, seconds,
                   evaluator))
        return false;
    *verdict = RULED_OUT;
    if (rough != RULED_OUT && !try_slice(verdict, hazard, WHOLE_SLICE, seconds, evaluator))
        return false;
    if (*verdict == OUT_OF_REACH || (*verdict == SUSPECTED && rough == CONFIRMED))
        *verdict = rough;
    return true;
}

static bool is_error(const struct hazard *hazard, enum verdict verdict) {
    return verdict >= (hazard->faint ? CONFIRMED : hazard->guarded ? SUSPECTED : OUT_OF_REACH);
}

/* Counts the hazards at a truncation that are not ruled out. If it is the `last`, they may be
 * errors. An operand has a verdict for each side of its domain. */
static bool count_hazards(size_t *count, enum verdict *verdicts, struct truncation truncation,
                          bool last, struct evaluator *evaluator) {
    struct coupling coupling;
    struct hazards hazards = {0};
    bool ok = dice_probe(&coupling, &hazards, truncation, evaluator);
    *count = 0;
    for (size_t i = 0; ok && i < hazards.count; i++) {
        const struct hazard *hazard = &hazards.each[i];
        enum verdict *verdict = &verdicts[2 * hazard->operand->id + (hazard->forbidden.low > 0)];
        if (*verdict == UNTRIED || (last && *verdict > OUT_OF_REACH))
            ok = judge(verdict, hazard, last ? SEARCH_SECONDS : QUICK_SECONDS / 4, evaluator);
        *count += *verdict != RULED_OUT && (!hazard->faint || *verdict == CONFIRMED);
        if (ok && last && is_error(hazard, *verdict))
            ok = FAULT(evaluator, hazard->at, "%s", hazard->message);
    }
    dice_free(hazards.each);
    return ok;
}

/* Whether the node has an operand with a domain that a recursive call can reach. */
static bool may_be_hazard(const struct node *node) {
    for (size_t i = 1; node->kind == NODE_CHAIN && i < node->count; i++)
        if (is_division(node->links[i].op) && node->operands[i]->random)
            return true;
    return (node->kind == NODE_COPIES && node->operands[0]->random) ||
           (node->kind == NODE_LET && node->operands[0]->recursive);
}

static bool may_have_hazards(const struct model *model) {
    for (size_t i = 0; i < model->node_count; i++)
        if (may_be_hazard(model->nodes[i]))
            return true;
    return false;
}

bool dice_may_have_plain_hazards(const struct evaluator *evaluator) {
    for (size_t i = 0; i < evaluator->model->node_count; i++) {
        const struct node *node = evaluator->model->nodes[i];
        if (!node->recursive && is_open(node, evaluator) && may_be_hazard(node))
            return true;
    }
    return false;
}

static bool deepen_past_hazards(bool *any, struct truncation *truncation, enum verdict *verdicts,
                                struct evaluator *evaluator) {
    size_t count = 0;
    if (!count_hazards(&count, verdicts, *truncation, false, evaluator))
        return false;
    const double deadline = evaluator->work.spent + SEARCH_SECONDS;
    *any = count > 0;
    for (struct truncation next = *truncation; count > 0;) {
        const size_t before = count;
        next = deeper(next, 2);
        const bool last = next.bits > PATIENT_BITS || evaluator->work.spent > deadline;
        if (!count_hazards(&count, verdicts, next, last, evaluator))
            return false;
        if (count < before)
            *truncation = next;
        if (last)
            return evaluator->model->root->recursive ||
                   count_hazards(&count, verdicts, deeper(next, DEEPEST_BITS / next.bits), true,
                                 evaluator);
    }
    return true;
}

bool dice_pass_hazards(bool *any, struct truncation *truncation, struct evaluator *evaluator) {
    const struct model *model = evaluator->model;
    if (model->root->recursive && !may_have_hazards(model))
        return true;
    enum verdict *verdicts = dice_alloc(2 * model->node_count, sizeof *verdicts);
    const bool ok = deepen_past_hazards(any, truncation, verdicts, evaluator);
    dice_free(verdicts);
    return ok;
}
